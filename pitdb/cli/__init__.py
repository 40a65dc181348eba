"""The `pitdb` command."""

import os
import sys

from pitdb.cli.app import application
from pitdb.cli.console import FAILURE, WRONG_USAGE, complain
from pitdb.errors import PitdbError, UsageError

DEBUG_VARIABLE = "PITDB_DEBUG"


def main() -> None:
    try:
        application(sys.argv[1:])(prog_name="pitdb")
    except Exception as error:
        if os.environ.get(DEBUG_VARIABLE):
            raise
        complain(_explanation(error))
        sys.exit(WRONG_USAGE if isinstance(error, UsageError) else FAILURE)


def _explanation(error: Exception) -> str:
    if isinstance(error, PitdbError | OSError):
        return str(error)
    return f"pitdb failed unexpectedly ({type(error).__name__}: {error}). {DEBUG_VARIABLE}=1 shows where."
