"""Scores a home's security master against lists that it was not built from.

    python -m benchmarks.score_identity HOME [--sample N]

HOME has `full.tsv` and the three lists in `samples/tiingo/supported_tickers/`.
"""

import argparse
from datetime import date

import polars as pl

import pitdb
from pitdb.identity.names import are_alike, name_key
from pitdb.reader.symbol_lookup import covers
from pitdb.symbols import canonical
from pitdb_tests.support import CORPUS

SAMPLES = CORPUS / "samples"
LISTS = (date(2014, 12, 7), date(2018, 4, 2), date(2021, 10, 6))
LIST_WITH_CIKS = date(2026, 8, 8)
DELISTING_WITHIN_DAYS = 15


def holders(table, rows: pl.DataFrame) -> pl.DataFrame:
    """The rows of `symbol` and `day`, each with its holder's id, and every name and CIK that the holder has had."""
    spans = rows.join(table("symbol_history"), on="symbol").filter(covers(pl.col("day")))
    seen = table("identity_links").select("security_id", "name")
    names = pl.concat([seen, table("name_history").select("security_id", "name")]).drop_nulls()
    ciks = table("issuer_history").group_by("security_id").agg(ciks="cik")
    return (
        rows.join(spans.select("symbol", "day", "security_id"), on=["symbol", "day"], how="left")
        .join(names.group_by("security_id").agg(names=name_key(pl.col("name")).unique()), on="security_id", how="left")
        .join(ciks, on="security_id", how="left")
    )


def verdict(is_known: pl.Expr, is_right: pl.Expr) -> pl.Expr:
    return (
        pl.when(pl.col("security_id").is_null())
        .then(pl.lit("unknown"))
        .when(~is_known)
        .then(pl.lit("unnamed"))
        .when(is_right)
        .then(pl.lit("right"))
        .otherwise(pl.lit("wrong"))
        .alias("verdict")
    )


def by_name(table, day: date) -> pl.DataFrame:
    listed = pl.read_csv(SAMPLES / f"sp500/constituents_as_committed_{day}.csv", infer_schema=False)
    rows = holders(
        table, listed.select(symbol=canonical(pl.col("Symbol")), listed_as=name_key(pl.col("Name")), day=day)
    )
    alike = [any(are_alike(key, name) for name in names or ()) for key, names in rows["listed_as", "names"].rows()]
    return rows.with_columns(verdict(pl.col("names").is_not_null(), pl.lit(pl.Series(alike))))


def by_cik(table, rows: pl.DataFrame) -> pl.DataFrame:
    return holders(table, rows).with_columns(
        verdict(pl.col("ciks").is_not_null(), pl.col("ciks").list.contains(pl.col("cik")))
    )


def report(title: str, scored: pl.DataFrame) -> None:
    counts = dict(scored["verdict"].value_counts().rows())
    tally = ", ".join(f"{counts.get(name, 0)} {name}" for name in ("right", "unnamed", "unknown", "wrong"))
    print(f"\n{title}: {scored['security_id'].is_not_null().mean():.1%} of {scored.height} resolve; {tally}")
    print("  unknown:", *scored.filter(verdict="unknown")["symbol"])
    for row in scored.filter(verdict="wrong").iter_rows(named=True):
        print(f"  wrong: {row['symbol']} is {row.get('listed_as') or row['cik']}, not {row['names']} {row['ciks']}")


def score(table, sample: int = 0) -> None:
    for day in LISTS:
        report(f"S&P 500 of {day}, by name", by_name(table, day))
    listed = pl.read_csv(SAMPLES / "sp500/constituents_2026.csv")
    report(
        "S&P 500 of 2026, by CIK",
        by_cik(table, listed.select(symbol=canonical(pl.col("Symbol")), cik="CIK", day=LIST_WITH_CIKS)),
    )

    cohort = pl.read_csv(SAMPLES / "delistings/form25_2023_cohort.csv", try_parse_dates=True)
    left_on = pl.coalesce("suspension_date", "first_filed")
    removed = cohort.select(
        "cik", "first_filed", symbol=canonical(pl.col("symbol")), left_on=left_on, day=left_on.dt.offset_by("-60d")
    )
    scored = by_cik(table, removed).join(
        table("delistings").select("security_id", "date"), on="security_id", how="left"
    )
    report("Form 25s of 2023, by CIK 60 days before", scored)
    off_by = pl.min_horizontal(
        (pl.col("date") - pl.col(day)).dt.total_days().abs() for day in ("first_filed", "left_on")
    )
    near, far, none = scored.select(
        near=(off_by <= DELISTING_WITHIN_DAYS).sum(),
        far=(off_by > DELISTING_WITHIN_DAYS).sum(),
        none=off_by.null_count(),
    ).row(0)
    print(f"  delisted within {DELISTING_WITHIN_DAYS} days: {near}; on another day: {far}; with no day: {none}")

    links = table("identity_links")
    print("\nLinks by rule", *links.group_by("link", "rule").len().sort("link", "rule").rows(), sep="\n  ")
    names = (
        links.drop_nulls("name")
        .group_by("security_id", "symbol")
        .agg(pl.col("name").sort_by("start_date").unique(maintain_order=True))
    )
    joins = links.filter(pl.col("link").is_in(["holder", "symbol"]))
    for link in joins.sample(min(sample, joins.height), seed=0).iter_rows(named=True):
        said = names.filter(
            pl.col("symbol").is_in([link["symbol"], link["other_symbol"]]), security_id=link["security_id"]
        )
        print(
            link["rule"],
            link["start_date"],
            *(f"{symbol}: {' / '.join(its)}" for _, symbol, its in said.sort("symbol").rows()),
            sep=" | ",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home")
    parser.add_argument(
        "--sample", type=int, default=0, help="Print that many seeded links between holders or symbols."
    )
    arguments = parser.parse_args()
    db = pitdb.connect(arguments.home)
    score(lambda name: db.history(name).collect(), arguments.sample)


if __name__ == "__main__":
    main()
