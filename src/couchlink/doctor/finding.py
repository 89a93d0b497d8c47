"""The result of one check."""

from typing import Literal

import msgspec

# A warning costs something but leaves every way to play open. Only a failure shows in the exit code.
Status = Literal["ok", "skipped", "warning", "failed"]


class Finding(msgspec.Struct, frozen=True, tag_field="event", tag="check", omit_defaults=True):
    check: str
    status: Status
    text: str
    advice: str = ""
    ping_ms: float | None = None
    loss: float | None = None
