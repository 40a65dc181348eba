"""What names and symbols say: whether two are one company, and what kind of security each is."""

from functools import lru_cache

import polars as pl

_DESCRIPTION = (
    r"( - |/[A-Z]{2,3}/?$| \(| (COMMON|ORDINARY|CLASS|CL [A-Z]|COM STK|CAPITAL STOCK|AMERICAN DEPOSIT|DEPOSIT[AO]RY"
    r"|UNITS?|WARRANTS?|RIGHTS?|REDEEMABLE|SPONSORED|ADR|ADS)\b| [\d.]+ ?%).*"
)
_LEGAL_FORMS = (
    r"\b(THE|INC|INCORPORATED|CORP|CORPORATION|CO|COM|COMPANY|LTD|LIMITED|PLC|LLC|LP|NV|SA|AG|SE|AND|OF|NEW|DE|I"
    r"|HOLDINGS?|HLDGS?|GROUP|GRP)\b"
)
_NUMERALS = frozenset({"II", "III", "IV", "V", "VI", "VII", "VIII", "IX"})
_PREFIX_LETTERS = 6

_FUND = r"\b(ETFS?|ETNS?|FUNDS?|MUNICIPAL|MUNI|ISHARES|SPDR|PROSHARES|POWERSHARES|DIREXION)\b|TRUST, SERIES| BOND$"
_KIND_WORDS = {
    "common": r"(COMMON|ORDINARY|CAPITAL) (STOCK|SHARES?|UNITS?)|AMERICAN DEPOSIT"
    r"|(PARTNER(SHIP)?|L\.?P\.?|TRUST) UNITS?|UNITS? (OF BENEFICIAL|REPRESENTING)",
    "unit": r"UNITS?\b",
    "warrant": r"WARRANTS?\b|WTS?\b",
    "right": r"RIGHTS?\b",
    "preferred": r"PREFERRED|PREFERENCE|PFD\b",
    "note": r"NOTES?\b|DEBENTURES?|DUE\b",
}
_COUPON_KINDS = {r"\d ?%.*\b(PR|PR?F|PREF|CUM\w*)\b": "preferred", r"\d ?%": "note"}
"""For a name that is cut short after its rate."""
_SUFFIX_KINDS = {r"\.PR": "preferred", r"\.WS": "warrant", r"\.U$": "unit", r"\.RT": "right"}
_FIFTH_LETTER_KINDS = {"W": "warrant", "U": "unit", "R": "right"} | dict.fromkeys("PONM", "preferred")

_EXCHANGES = {
    r"OTC|PNK|PINK": "OTC",
    r"NASDAQ": "NASDAQ",
    r"ARCA": "NYSE Arca",
    r"AMEX|MKT|AMERICAN": "NYSE American",
    r"NYSE|NEW YORK STOCK": "NYSE",
    r"BATS|BZX|CBOE": "Cboe",
}


def name_key(name: pl.Expr) -> pl.Expr:
    """`Meta Platforms, Inc. - Class A Common Stock` as `META PLATFORMS`."""
    words = name.str.to_uppercase().str.replace(_DESCRIPTION, "").str.replace_all(r"[.']", "")
    return words.str.replace_all(_LEGAL_FORMS, "").str.replace_all(r"[^A-Z0-9]+", " ").str.strip_chars()


@lru_cache(maxsize=65536)
def are_alike(key: str, other: str) -> bool:
    """A loose match, for names seen under one symbol. Acme II is never Acme III."""
    words, others = key.split(), other.split()
    if not words or not others:
        return False
    joined, other_joined = "".join(words), "".join(others)
    numerals, other_numerals = _NUMERALS.intersection(words), _NUMERALS.intersection(others)
    if numerals and other_numerals and numerals != other_numerals:
        return False
    if words[0] == others[0] or joined[:_PREFIX_LETTERS] == other_joined[:_PREFIX_LETTERS]:
        return True
    return len(set(words) & set(others)) > max(len(words), len(others)) / 2


def are_same(key: str, other: str) -> bool:
    """A match strict enough to join two CIKs: Beam is not Beam Therapeutics."""
    short, long = sorted((key, other), key=len)
    return bool(short) and (
        short.replace(" ", "") == long.replace(" ", "") or (" " in short and long.startswith(short))
    )


def kind_in_name(name: pl.Expr) -> pl.Expr:
    """The kind that the name's first such word gives, but not one that opens the name, as in `Preferred Bank`."""
    upper = name.str.to_uppercase()
    word = upper.str.extract(rf"[ -]({'|'.join(_KIND_WORDS.values())})")
    fund = pl.when(upper.str.contains(_FUND), ~upper.str.contains(r"\d ?%.*(PREFERRED|NOTES)")).then(pl.lit("fund"))
    by_word = _first_match(word, {pattern: kind for kind, pattern in _KIND_WORDS.items()})
    return pl.coalesce(fund, by_word, _first_match(upper, _COUPON_KINDS))


def kind_in_suffix(symbol: pl.Expr) -> pl.Expr:
    return _first_match(symbol, _SUFFIX_KINDS)


def kind_in_fifth_letter(symbol: pl.Expr) -> pl.Expr:
    """Nasdaq's convention, which the over-the-counter market shares."""
    return symbol.str.extract(r"^[A-Z]{4}([A-Z])$").replace_strict(_FIFTH_LETTER_KINDS, default=None)


def exchange_name(exchange: pl.Expr) -> pl.Expr:
    return _first_match(exchange.str.to_uppercase(), _EXCHANGES).fill_null(exchange)


def _first_match(text: pl.Expr, labels: dict[str, str]) -> pl.Expr:
    return pl.coalesce(pl.when(text.str.contains(pattern)).then(pl.lit(label)) for pattern, label in labels.items())
