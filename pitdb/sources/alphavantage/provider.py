import re
from functools import partial

from pitdb.sources.endpoint import Cause, Provider, Refusal, endpoint, meaning_of
from pitdb.symbols import with_dashes

QUERY = "https://www.alphavantage.co/query?function="

_NOTICE = re.compile(
    rb'\s*\{\s*"(Information|Note)"\s*:|\s*\{\s*"Error Message"\s*:\s*"(Invalid API call|the parameter|This API f)'
)

# A notice that was asked for as CSV comes under the real header, a letter to a cell.
_SPELT_OUT_NOTICE = re.compile(rb"symbol,[\w,]+\s+(I,n,f,o,r,m|N,o,t,e|E,r,r,o,r)")
# In this order, because a throttle's notice mentions the daily limit, and both mention premium plans.
_MEANINGS = (
    (rb"per minute|per second", Refusal(Cause.THROTTLED, "Alpha Vantage asks for fewer calls a minute")),
    (rb"per day", Refusal(Cause.QUOTA, "Alpha Vantage's daily limit is reached")),
    (rb"premium (endpoint|feature)", Refusal(Cause.NOT_PAID, "it needs a paid Alpha Vantage plan")),
    (rb"\*\*demo\*\*|apikey is invalid", Refusal(Cause.BAD_KEY, "Alpha Vantage did not accept the key")),
    (rb"Invalid API call", Refusal(Cause.UNKNOWN, "Alpha Vantage does not know the symbol or the call")),
)


def _refusal(status: int, head: bytes) -> Refusal | None:
    """Refusals come with HTTP 200, and one kind even carries invented rows."""
    if b"SAMPLE DATA SCHEMA BELOW IS ARTIFICIAL" in head:
        return Refusal(Cause.NOT_PAID, "Alpha Vantage sent invented rows, as it needs a paid plan")
    if _SPELT_OUT_NOTICE.match(head):
        return Refusal(Cause.QUOTA, "Alpha Vantage sent the start of a notice in place of the rows")
    if head.strip() == b"{}":
        return Refusal(Cause.UNKNOWN, "the reply is empty, as it is for a fund or an unknown symbol")
    if not _NOTICE.match(head):
        return None
    return meaning_of(head, _NOTICE, _MEANINGS) or Refusal(Cause.BROKEN, "Alpha Vantage sent a notice")


ALPHA_VANTAGE = Provider(
    "alphavantage",
    "Alpha Vantage",
    key_variable="ALPHAVANTAGE_API_KEY",
    key_in=("query", "apikey"),
    per_minute=60,
    per_day=25,
    spell=lambda symbol: with_dashes(symbol, preferred="-P-"),
    refusal=_refusal,
)
current_symbol_endpoint = partial(endpoint, ALPHA_VANTAGE, symbols_of="capture_day")
"""Declares an endpoint whose rows, however old, carry the symbol of the day on which they are fetched."""
