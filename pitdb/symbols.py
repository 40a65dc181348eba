"""One spelling for symbols.

| A class | A preferred | A warrant | A unit | A right | When issued |
| BRK.B | BAC.PRL | AAC.WS, AAC.WS.A | AAC.U | AAC.RT | AAC.WI |

Without its dots, each is what FINRA's short interest files and the SEC's fails files write.
"""

import re
from functools import lru_cache, reduce

import polars as pl

# The consolidated tape marks these in lower case: TpC is a preferred of AT&T, and TPC is Tutor Perini.
_TAPE = (
    (r"^([A-Z]+)p([A-Z]?)([./]CL)?$", "${1}.PR${2}${3}"),
    (r"^([A-Z]+)rw$", "${1}.RT.WI"),
    (r"^([A-Z]+)r$", "${1}.RT"),
    (r"^([A-Z]+)w$", "${1}.WI"),
)
_SUFFIXES = (
    (r"^([A-Z]+)(?:[-/_]P[-_]?|\$)([A-Z]?)(-CL)?$", "${1}.PR${2}${3}"),
    (r"^([A-Z]+)\^([A-Z])$", "${1}.PR${2}"),
    (r"^([A-Z]+)\^$", "${1}.RT"),
    (r"^([A-Z]+)=$", "${1}.U"),
    (r"^([A-Z]+)\+([A-Z]?)$", "${1}.WS${2}"),
    (r"[-/_ ]+", "."),
    (r"\.PR\.([A-Z])$", ".PR${1}"),
    (r"^([A-Z]+)\.R\.W$", "${1}.RT.WI"),
    (r"\.W[ST]\.?([A-Z])$", ".WS.${1}"),
    (r"\.WT?$", ".WS"),
    (r"\.UN$", ".U"),
    (r"\.RI?$", ".RT"),
)
_OWN_ID = ":"
_WELL_FORMED = re.compile(r"\^?[A-Z0-9]{1,10}(\.[A-Z0-9]{1,4}){0,3}")


def canonical(symbol: pl.Expr) -> pl.Expr:
    """From the SEC's, the vendors' and the tape's spellings: `brk-b`, `BAC-PL`, `BAC-P-L`, `BACpL`, `AAC/WS`.

    Pass it the symbol in its original case. The directory's `NASDAQ Symbol` column is the one style that it
    cannot read, because a dash there means a preferred and everywhere else a class.
    """
    return _rewritten(_rewritten(symbol.str.strip_chars(), _TAPE).str.to_uppercase(), _SUFFIXES)


def canonical_column(symbols: pl.Series) -> pl.Series:
    """For a long column of few symbols: each is rewritten once."""
    odd = pl.Series([symbol for symbol in symbols.drop_nulls().unique() if not _is_plain(symbol)], dtype=pl.String)
    return symbols.replace(odd, pl.select(canonical(pl.lit(odd))).to_series()) if len(odd) else symbols


@lru_cache(maxsize=65536)
def canonical_symbol(symbol: str) -> str:
    return symbol if _is_plain(symbol) else str(pl.select(canonical(pl.lit(symbol))).item())


def is_well_formed(symbol: str) -> bool:
    """Whether a canonical symbol could be one. A slip would otherwise become a security of its own."""
    return _WELL_FORMED.fullmatch(symbol) is not None


def without_punctuation(symbol: pl.Expr) -> pl.Expr:
    """A canonical symbol as short interest and fails files write it: `BRKB`, `BACPRL`."""
    return symbol.str.replace_all(".", "", literal=True)


def with_dashes(symbol: str, *, preferred: str) -> str:
    """As vendors write it: `BRK-B`. They differ on what comes before a preferred's series."""
    return symbol.replace(".PR", preferred).replace(".", "-").removesuffix("-")


def own_id(source: str, number: pl.Expr) -> pl.Expr:
    """A source's permanent id, such as `crsp:14593`. A row may carry it as its `symbol`, and is placed by it."""
    return pl.concat_str(pl.lit(source + _OWN_ID), number)


def is_own_id(symbol: str) -> bool:
    return _OWN_ID in symbol


def _is_plain(symbol: str) -> bool:
    """Most are, and no rule changes those."""
    return symbol.isascii() and symbol.isalpha() and symbol.isupper()


def _rewritten(symbol: pl.Expr, rules: tuple[tuple[str, str], ...]) -> pl.Expr:
    return reduce(lambda text, rule: text.str.replace_all(*rule), rules, symbol)
