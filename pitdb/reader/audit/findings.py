"""Holds each claim against what was public at the time."""

from dataclasses import dataclass

import polars as pl

from pitdb.clock.instants import NEW_YORK
from pitdb.reader.audit.claims import read_claims
from pitdb.reader.audit.survivorship import survivorship
from pitdb.reader.audit.values import CLAIM, match_values
from pitdb.reader.joining.times import Bell, bells
from pitdb.reader.stored import Stored
from pitdb.reader.symbol_lookup import covers

NOT_PUBLIC, RESTATED, OTHER_COMPANY = "not public yet", "restated later", "ticker meant another company"
SURVIVORS = "survivors only"
_SHOWN = ("finding", "row", "symbol", "date", "item", "value", "detail")


@dataclass(frozen=True)
class Audit:
    findings: pl.DataFrame
    values: int
    unmatched: int
    """Values that match nothing in the database, and so could not be checked."""
    ignored: list[str]


def audit(stored: Stored, body: bytes, time: Bell) -> Audit:
    fundamentals = stored.history("fundamentals")
    claims, ignored = read_claims(body, fundamentals.select(pl.col("item").unique()).collect()["item"].to_list())
    claims = _with_holders(stored, claims.with_columns(acted_at=bells(stored, claims["date"], time)))
    by_then = match_values(claims.rename({"cik_then": "cik"}), fundamentals)
    unexplained = claims.join(by_then, on=CLAIM, how="anti")
    by_later = match_values(unexplained.rename({"cik_later": "cik"}), fundamentals)
    matched = claims.join(pl.concat([by_then, by_later]), on=CLAIM)

    found = [_early_values(matched), _recycled_tickers(claims, by_then)]
    ids = claims.with_columns(security_id=pl.coalesce("id_then", "id_later"))
    if claims.height and (sign := survivorship(ids, stored.history("security"))):
        found.append(pl.DataFrame({"finding": SURVIVORS, "detail": sign}))
    findings = pl.concat(found, how="diagonal").select(_SHOWN).sort("row", "item", "finding", nulls_last=True)
    values = claims["value"].count()
    return Audit(findings, values, values - matched.height, ignored)


def _with_holders(stored: Stored, claims: pl.DataFrame) -> pl.DataFrame:
    """Who held each symbol on the day, and who held it last, which is what a careless table means by it."""
    asked = claims.lazy().select("symbol", "date").unique()
    spans = stored.history("symbol_history").select("symbol", "security_id", "start_date", "end_date")
    holders = (
        asked.join(spans, on="symbol")
        .sort("start_date")
        .group_by("symbol", "date")
        .agg(id_then=pl.col("security_id").filter(covers(pl.col("date"))).first(), id_later=pl.last("security_id"))
    )
    links = stored.history("issuer_history").select("security_id", "cik", "start_date")
    names = stored.history("security").select("security_id", "name")
    # The CIK in force on the day, else the first.
    cik = pl.coalesce(pl.col("cik").filter(pl.col("start_date") <= pl.col("date")).last(), pl.first("cik"))
    for when in ("then", "later"):
        holder = f"id_{when}"
        linked = holders.join(links, left_on=holder, right_on="security_id").sort("start_date")
        issuers = linked.group_by("symbol", "date").agg(cik.alias(f"cik_{when}"))
        named = names.rename({"security_id": holder, "name": f"name_{when}"})
        holders = holders.join(issuers, on=["symbol", "date"], how="left").join(named, on=holder, how="left")
    return claims.join(holders.collect(), on=["symbol", "date"], how="left")


def _early_values(matched: pl.DataFrame) -> pl.DataFrame:
    public_at = pl.col("available_at").dt.convert_time_zone(NEW_YORK).dt.strftime("%Y-%m-%d %H:%M")
    was_restated = pl.col("replaced").is_not_null()
    return matched.filter(pl.col("available_at") > pl.col("acted_at")).with_columns(
        finding=pl.when(was_restated).then(pl.lit(RESTATED)).otherwise(pl.lit(NOT_PUBLIC)),
        detail=pl.concat_str(
            pl.format("the figure for {} became public on {}", "period_end", public_at),
            pl.format("replacing {}", pl.col("replaced").cast(pl.String).str.strip_suffix(".0")),
            separator=", ",
            ignore_nulls=True,
        ),
    )


def _recycled_tickers(claims: pl.DataFrame, by_then: pl.DataFrame) -> pl.DataFrame:
    """The rows whose ticker later passed to another company, unless their values are the earlier holder's."""
    suspects = claims.filter(pl.col("id_then") != pl.col("id_later")).join(by_then, on="row", how="anti")
    then, later = (pl.coalesce(f"name_{when}", pl.format("security {}", f"id_{when}")) for when in ("then", "later"))
    detail = pl.format("it was {} then, and {} later", then, later)
    return suspects.unique("row").select("row", "symbol", "date", finding=pl.lit(OTHER_COMPANY), detail=detail)
