"""The `pitdb` command."""

import os
import sys

from pitdb.cli.app import application
from pitdb.cli.console import FAILURE, WRONG_USAGE, complain
from pitdb.cli.error_messages import DEBUG_VARIABLE, explanation
from pitdb.errors import UsageError


def main() -> None:
    try:
        application(sys.argv[1:])(prog_name="pitdb")
    except Exception as error:
        if os.environ.get(DEBUG_VARIABLE):
            raise
        complain(explanation(error))
        sys.exit(WRONG_USAGE if isinstance(error, UsageError) else FAILURE)
