import sys

import click

from couchlink.cli.output import Output, with_output
from couchlink.doctor.examine import examine
from couchlink.system import loop


@click.command("doctor")
@click.option("--hub", metavar="HUB", help="Check the way to this hub, or to the hub of this invite.")
@click.option("--game", metavar="PATH", help="LF2's folder or program. Default: the one that is remembered.")
@with_output
def command(hub: str | None, game: str | None, output: Output) -> None:
    """Find out why something does not work, and what to do about it. The exit code is 1 if a check fails."""

    async def report() -> list[str]:
        failed = []
        async for finding in examine(hub, game):
            output.data(finding)
            status = finding.status
            if status == "failed":
                failed.append(finding.check)
            output.say(f"{status.upper() if status == 'failed' else status:<8} {finding.check} - {finding.text}")
            if finding.advice:
                output.say(f"{'':<8} -> {finding.advice}")
        return failed

    failed = loop.run(report())
    output.say(f"Failed: {'; '.join(failed)}." if failed else "No check failed.")
    sys.exit(1 if failed else 0)
