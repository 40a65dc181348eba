import re

from pitdb.sources.endpoint import Cause, Provider, Refusal

API = "https://api.stlouisfed.org/fred/"

_NOTICE = re.compile(rb'\s*\{\s*"error_code"\s*:')
_MEANINGS = (
    (rb"api_key", Refusal(Cause.BAD_KEY, "FRED did not accept the key")),
    (rb"Too Many Requests", Refusal(Cause.THROTTLED, "FRED asks for fewer calls a minute")),
    (rb"exist in ALFRED|No vintage dates", Refusal(Cause.UNKNOWN, "FRED keeps no vintages of the series")),
    (rb"does not exist", Refusal(Cause.UNKNOWN, "FRED does not know the series")),
    (rb"maximum number of vintage dates", Refusal(Cause.UNKNOWN, "the request spans too many vintages for FRED")),
)


def _refusal(status: int, head: bytes) -> Refusal | None:
    """Nearly every error is HTTP 400, so only its text tells."""
    if not _NOTICE.match(head):
        return None
    meanings = (refusal for words, refusal in _MEANINGS if re.search(words, head))
    return next(meanings, Refusal(Cause.BROKEN, "FRED sent an error"))


FRED = Provider(
    "fred", "FRED", key_variable="FRED_API_KEY", key_in=("query", "api_key"), per_minute=120, refusal=_refusal
)
