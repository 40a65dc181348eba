import re

from pitdb.sources.endpoint import Cause, Provider, Refusal, meaning_of
from pitdb.symbols import with_dashes

_NOTICE = re.compile(rb'\s*(\{\s*"detail"\s*:\s*"|Error:|You have run over)')
_MEANINGS = (
    (rb"symbol look ?up", Refusal(Cause.QUOTA, "Tiingo's monthly limit of symbols is reached")),
    (rb"request allocation|bandwidth", Refusal(Cause.QUOTA, "Tiingo's limit of requests or bandwidth is reached")),
    (rb"not have permission", Refusal(Cause.NOT_PAID, "it needs a higher Tiingo plan")),
    (rb"[Tt]oken", Refusal(Cause.BAD_KEY, "Tiingo did not accept the key")),
    (rb"[Nn]ot found", Refusal(Cause.UNKNOWN, "Tiingo does not know the symbol")),
)


def _refusal(status: int, head: bytes) -> Refusal | None:
    """The monthly cap comes with HTTP 200, as an object or as bare text."""
    return meaning_of(head, _NOTICE, _MEANINGS)


TIINGO = Provider(
    "tiingo",
    "Tiingo",
    key_variable="TIINGO_API_KEY",
    key_in=("header", "Authorization"),
    key_prefix="Token ",
    # Ten at once and forty an hour never make more than the 50 that an hour allows.
    per_minute=40 / 60,
    burst=10,
    paid_per_minute=160,
    per_day=1000,
    symbols_a_month=500,
    spell=lambda symbol: with_dashes(symbol, preferred="-P-"),
    refusal=_refusal,
)
