"""The `pitdb` command."""

import os
import signal
import sys

from pitdb.cli.app import application
from pitdb.cli.console import FAILURE, INTERRUPTED, WRONG_USAGE, complain
from pitdb.cli.error_messages import DEBUG_VARIABLE, explanation, is_interruption
from pitdb.cli.plain_text import keep_output_plain
from pitdb.errors import UsageError


def main() -> None:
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
