"""`couchlink` with no command: the app."""

import gc
import sys
import threading

from couchlink.app.instance import Instance
from couchlink.cli.output import Output
from couchlink.cli.running import run_until_stopped

SWITCH_SECONDS = 0.001  # the longest that a thread which reads a big file can keep a match waiting at a time


def run(*, json: bool, browser: bool) -> None:
    output = Output(json)
    with Instance() as instance:
        if instance.is_first:
            run_until_stopped(_serve(instance, output, browser), output)
            return
        url = instance.running_url()
        output.data({"event": "app", "url": url})
        output.say(f"Couchlink is running already. Its page is {url}")
        if browser:
            instance.open_browser(url)


async def _serve(instance: Instance, output: Output, browser: bool) -> None:
    from couchlink.app.app import App

    async with App() as app:
        instance.publish(app.url)
        gc.freeze()  # a full collection stops the match while it runs, so it is kept short
        sys.setswitchinterval(SWITCH_SECONDS)
        output.data({"event": "app", "url": app.url})
        output.say(f"Couchlink is running. Its page is {app.url}")
        output.say("That address is for you alone. Keep this window open while you play; Ctrl+C quits.")
        if browser:  # some browsers do not return until they are closed
            threading.Thread(target=instance.open_browser, args=(app.url,), daemon=True).start()
        await app.quitting.wait()
