"""Joins runs of evidence into sightings: the stretches of days on which each thing was said."""

import polars as pl

from pitdb.contract.columns import DataType, optional
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Table
from pitdb.datasets.identity import CORRECTIONS
from pitdb.identity.corrections import in_force
from pitdb.identity.evidence_runs import CLAIM_COLUMNS, EVIDENCE_RUNS, as_days, in_runs
from pitdb.identity.model import UNSAID_KIND_RANK, Sighting
from pitdb.identity.names import exchange_name, kind_in_fifth_letter, kind_in_name, kind_in_suffix, name_key
from pitdb.identity.thresholds import DATED_LISTS, EVIDENCE_RANKS, FOREVER, PAUSE_DAYS
from pitdb.symbols import without_punctuation

LINKED_TO = "id "

_DOTLESS_SOURCES = ("short_interest", "fails_to_deliver")
_LONG_SILENCE_DAYS = 200
_MOST_HOLDERS_OF_A_SYMBOL = 2
_NAMES_AN_ADR = r"(?i)american deposit[ao]ry|[\s(]AD[RS]S?\b"

_evidence, _symbol = pl.col("evidence"), pl.col("symbol")

_TYPES: dict[str, DataType] = {
    **dict.fromkeys(("first", "last", "rank", "listed_on", "kind_rank"), pl.Int32),
    **{"cik": pl.Int64, "lead": pl.Float64, "led_at_first": pl.Boolean, "is_adr": pl.Boolean},
}
SIGHTINGS = Table(
    "work.sightings",
    "Each stretch of days on which a source said one thing of a symbol.",
    columns=tuple(optional(name, "As in `Sighting`.", _TYPES.get(name, pl.String)) for name in Sighting._fields),
    key=(),
)


@builds(SIGHTINGS, uses=[EVIDENCE_RUNS, CORRECTIONS])
def sightings(inputs: Inputs) -> pl.DataFrame:
    said = pl.concat([in_runs(inputs[EVIDENCE_RUNS]), _links(in_force(inputs[CORRECTIONS]))], how="diagonal_relaxed")
    return _described(_without_agents_letters(_stretches(_of_interest(_respelled(said.collect())))))


def sightings_in(rows: pl.LazyFrame) -> list[Sighting]:
    """The sightings in a total order: by symbol and then by day."""
    return list(map(Sighting._make, rows.sort(pl.all(), nulls_last=True).collect().iter_rows()))


def _links(corrections: pl.LazyFrame) -> pl.LazyFrame:
    links = corrections.filter(pl.col("action") == "link").drop_nulls(["symbol", "date"])
    return links.select(
        "symbol",
        "cik",
        evidence=pl.lit("correction"),
        mark=pl.concat_str(pl.lit(LINKED_TO), "security_id"),
        first=as_days("date"),
        last=as_days("end_date").fill_null(FOREVER),
    )


def _respelled(said: pl.DataFrame) -> pl.DataFrame:
    """Gives `BRKB` its dot back, if its source drops dots or its issuer is known to have `BRK.B`."""
    dotted = said.filter(_symbol.str.contains(".", literal=True)).select("cik", spelled=_symbol)
    dotted = dotted.with_columns(symbol=without_punctuation(pl.col("spelled")))
    spellings = dotted.group_by("symbol").agg(pl.min("spelled"), issuers=pl.col("cik").drop_nulls().unique())
    listed_plain = _symbol.is_in(said.filter(_evidence == "directory")["symbol"].unique().implode())
    drops_dots = _evidence.is_in(_DOTLESS_SOURCES) | (_symbol.str.len_chars() > len("ABCDE"))
    is_that = (drops_dots & ~listed_plain) | pl.col("issuers").list.contains(pl.col("cik"))
    by_shape = _symbol.str.replace(r"^([A-Z]{3,4})(PR[A-Z])$", "$1.$2").str.replace(r"^([A-Z]{4})WS$", "$1.WS")
    return said.join(spellings, on="symbol", how="left").with_columns(
        symbol=pl.coalesce(pl.when(is_that).then("spelled"), by_shape)
    )


def _of_interest(said: pl.DataFrame) -> pl.DataFrame:
    """Drops the thousands of OTC symbols that only FINRA reports. They would be securities without use."""
    is_unlisted = (_evidence == "short_interest") & pl.col("exchange").eq_missing("OTC")
    return said.filter((~is_unlisted).any().over("symbol"))


def _stretches(said: pl.DataFrame) -> pl.DataFrame:
    """One row for each run of a claim. A name that returns after a long silence may be another company's."""
    silence = pl.col("first") - pl.col("last").cum_max().shift().over("claim")
    is_anonymous = pl.col("cik").is_null() & pl.col("mark").is_null() & (_evidence != "vendor_listing")
    # Each edition of a list is a sighting of its own: a renamed stock keeps its first day under a new ticker.
    longest_silence = (
        pl.when(_evidence.is_in(["daily_bar", *DATED_LISTS])).then(PAUSE_DAYS).otherwise(_LONG_SILENCE_DAYS)
    )
    claims = said.select(CLAIM_COLUMNS).unique().with_row_index("claim")
    return (
        said.join(claims, on=CLAIM_COLUMNS, nulls_equal=True)
        .sort("claim", "first", "last")
        .with_columns(stretch=(is_anonymous & (silence > longest_silence)).fill_null(False).cum_sum())
        .group_by("claim", "stretch")
        .agg(
            pl.first(*CLAIM_COLUMNS),
            pl.min("first"),
            pl.max("last"),
            lead=(pl.sum("led") / pl.sum("seen")).fill_nan(None),
            led_at_first=pl.min("first_led").eq_missing(pl.min("first")),
        )
    )


def _without_agents_letters(stretches: pl.DataFrame) -> pl.DataFrame:
    """Drops the names of documents that several filers share, unless other evidence gives a filer that symbol."""
    is_name = _evidence == "document_name"
    is_shared = pl.col("cik").filter(is_name).n_unique().over("symbol") > _MOST_HOLDERS_OF_A_SYMBOL
    return stretches.filter(~is_name | ~is_shared | (~is_name).any().over("symbol", "cik"))


def _described(stretches: pl.DataFrame) -> pl.DataFrame:
    name = pl.col("name")
    names = stretches.select(name.unique()).with_columns(name_key=name_key(name), named_kind=kind_in_name(name))
    named = stretches.join(names, on="name", how="left").with_columns(exchange=exchange_name(pl.col("exchange")))
    on_fund_exchange = (_evidence == "short_interest") & pl.col("exchange").is_in(["NYSE Arca", "Cboe"])
    kinds = (
        kind_in_suffix(_symbol),
        pl.when(~_evidence.is_in(DATED_LISTS)).then("kind"),
        pl.when(_evidence == "directory").then("named_kind"),
        kind_in_fifth_letter(_symbol),
        pl.col("named_kind"),
        pl.when(on_fund_exchange).then(pl.lit("fund")).otherwise("kind"),
    )
    return named.with_columns(
        pl.col("name_key").fill_null(""),
        last=pl.when(_evidence == "stale_ticker_file").then("first").otherwise("last"),
        rank=_evidence.replace_strict(EVIDENCE_RANKS, return_dtype=pl.Int32),
        kind=pl.coalesce(*kinds, pl.lit("common")),
        is_adr=name.str.contains(_NAMES_AN_ADR).fill_null(False),
        kind_rank=pl.coalesce(pl.when(kind.is_not_null()).then(rank) for rank, kind in enumerate(kinds)).fill_null(
            UNSAID_KIND_RANK
        ),
    )
