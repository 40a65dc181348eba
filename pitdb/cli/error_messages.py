"""Words for a failure. A full disk or a stopped server may come wrapped in any library's own errors."""

import errno

from pitdb.errors import PitdbError, Unavailable, causes

DEBUG_VARIABLE = "PITDB_DEBUG"
_DISK_FULL_ERRNOS = (errno.ENOSPC, errno.EDQUOT)
_DISK_FULL_MESSAGES = ("disk is full", "No space left on device", "XMinioStorageFull")
_SERVERS = {"psycopg": "PostgreSQL", "psycopg2": "PostgreSQL", "redis": "Redis", "kombu": "The Celery broker"}
_INTERRUPTIONS = ("KeyboardInterrupt", "DagsterExecutionInterruptedError")
_AFTERWARDS = "Nothing is lost, and the current release stands. Run the command again once that is mended."


def is_interruption(error: BaseException) -> bool:
    """Whether the user pressed Ctrl-C, which Typer and Dagster each turn into an error of their own."""
    return any(type(cause).__name__ in _INTERRUPTIONS for cause in causes(error))


def explanation(error: BaseException) -> str:
    for cause in causes(error):
        if fault := _outside_fault(cause):
            return f"{fault}\n{_AFTERWARDS}"
    if isinstance(error, PitdbError | OSError):
        return str(error)
    return f"pitdb failed unexpectedly ({type(error).__name__}: {error}). {DEBUG_VARIABLE}=1 shows where."


def _outside_fault(error: BaseException) -> str | None:
    said = str(error).strip().partition("\n")[0]
    is_full = isinstance(error, OSError) and error.errno in _DISK_FULL_ERRNOS
    if is_full or any(words in said for words in _DISK_FULL_MESSAGES):
        return f"The disk is full: {said}. `pitdb releases prune` frees space."
    if isinstance(error, Unavailable):
        return said
    server = _SERVERS.get(type(error).__module__.partition(".")[0])
    if server and any(kind.__name__ in ("OperationalError", "ConnectionError") for kind in type(error).__mro__):
        return f"{server} cannot be used: {said}"
    return None
