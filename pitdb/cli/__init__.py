"""The `pitdb` command."""

import atexit
import gc
import os
import signal
import sys

from pitdb.cli.app import application
from pitdb.cli.console import FAILURE, INTERRUPTED, WRONG_USAGE, complain
from pitdb.cli.error_messages import DEBUG_VARIABLE, explanation, is_interruption
from pitdb.cli.plain_text import keep_output_plain
from pitdb.errors import UsageError

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> None:
    # At Python's 700, a short build keeps searching Dagster's long-lived objects for cycles.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # Nor is the last search, as the process ends, of any use.
    keep_output_plain()
    try:
        application(sys.argv[1:])(prog_name="pitdb")
    except BaseException as error:
        if is_interruption(error):
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # A second one ends the wait for threads, without a word.
            complain("Interrupted. Nothing is lost: run the command again to finish.")
            sys.exit(INTERRUPTED)
        if isinstance(error, SystemExit) or os.environ.get(DEBUG_VARIABLE):
            raise
        complain(explanation(error))
        sys.exit(WRONG_USAGE if isinstance(error, UsageError) else FAILURE)
