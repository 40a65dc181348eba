"""Where long jobs say what they are doing. The command line shows it on standard error."""

import logging

progress = logging.getLogger("pitdb.progress")
STAGE = "stage"
"""Names, among a message's extras, the one line that a log shows for a run of such messages."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
