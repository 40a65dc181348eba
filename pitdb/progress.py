"""Where long jobs say what they are doing. The command line shows it on standard error."""

import logging
from collections.abc import Sequence

progress = logging.getLogger("pitdb.progress")
STAGE = "stage"
"""Names, among a message's extras, the one line that a log shows for a run of such messages."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_of(names: Sequence[str], most: int = 4) -> str:
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")
