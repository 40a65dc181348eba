"""Compares `fundamentals` with edgartools and with FMP's files, and counts each item's coverage.

    python benchmarks/compare_statements.py HOME edgartools.csv FMP_FOLDER [DISAGREEMENTS.csv]

HOME holds the same companyfacts files that `edgartools_statements.py` read. A disagreement is settled by looking
for the other's figure among pitdb's own versions, and then among the company's facts.
"""

import json
import sys
from pathlib import Path

import polars as pl

import pitdb
from pitdb.tables.statements.items import TERMS

FMP_FIELDS = {
    "income-statement": {"revenue": "revenue", "netIncome": "net_income"},
    "balance-sheet-statement": {"totalAssets": "assets"},
    "cash-flow-statement": {"operatingCashFlow": "operating_cash_flow"},
}
FIGURE = ["cik", "item", "period", "period_end"]
THEIRS = pl.col("theirs")


def edgartools_figures(path, ours):
    """Its columns are labelled like `Q3 2024`, with no dates, so they are matched by fiscal year and quarter."""
    rows = pl.read_csv(path, schema_overrides={"value": pl.Float64}).rename({"value": "theirs"})
    is_year = pl.col("label").str.starts_with("FY")
    rows = rows.with_columns(
        period=pl.when(item="assets").then(pl.lit("instant")).when(is_year).then(pl.lit("FY")).otherwise(pl.lit("Q")),
        fiscal_year=pl.col("label").str.extract(r"(\d{4})").cast(pl.Int32),
        fiscal_quarter=pl.col("label").str.extract(r"Q(\d)").cast(pl.Int8).fill_null(4),
    )
    labels = ["cik", "fiscal_year", "fiscal_quarter"]
    ends = ours.filter(pl.col("item").is_in(["assets", "net_income"])).group_by(labels).agg(pl.max("period_end"))
    return rows.join(ends, on=labels, how="left").select(*FIGURE, "theirs").unique()


def fmp_figures(folder, ours, db):
    """Matched by the nearest period end within a week."""
    holders = db.history("symbol_history").join(db.history("security").select("security_id", "cik"), on="security_id")
    ciks = dict(holders.sort("start_date").select("symbol", "cik").collect().rows())
    figures = [
        (ciks.get(row["symbol"]), item, "FY" if row["period"] == "FY" else "Q", row["date"], float(row[field]))
        for statement, fields in FMP_FIELDS.items()
        for path in sorted(folder.glob(f"*{statement}/*.json"))
        for row in json.loads(path.read_bytes())
        for field, item in fields.items()
    ]
    rows = pl.DataFrame(figures, ["cik", "item", "period", "date", "theirs"], orient="row").with_columns(
        pl.col("date").str.to_date(), period=pl.when(item="assets").then(pl.lit("instant")).otherwise("period")
    )
    ends = ours.filter(pl.col("item").is_in(["assets", "net_income"])).select("cik", "period_end").unique()
    matched = rows.sort("date").join_asof(
        ends.sort("period_end"),
        left_on="date",
        right_on="period_end",
        by="cik",
        strategy="nearest",
        tolerance="7d",
        check_sortedness=False,
    )
    return matched.drop_nulls("period_end").select(*FIGURE, "theirs").unique()


def settled(theirs, ours, facts):
    def found_in(rows, on):
        near = theirs.with_row_index().join(rows, on=on).filter(agrees(pl.col("value")))
        return pl.col("index").is_in(near["index"].implode())

    current = ours.filter(pl.col("superseded_at").is_null()).select(*FIGURE, "value", "concept")
    verdict = pl.coalesce(
        pl.when(condition).then(pl.lit(name))
        for name, condition in {
            "1 agrees": agrees(pl.col("value")),
            "2 theirs is a version that was later replaced": found_in(ours, FIGURE),
            "3 theirs belongs to another period": found_in(ours, ["cik", "item"]),
            "4 pitdb has no figure": pl.col("value").is_null(),
            "5 theirs is another fact of that date": found_in(facts, ["cik", "period_end"]),
            "6 theirs subtracts across versions or tags": found_in(differences(facts), ["cik", "item", "period_end"]),
            "7 theirs is not among the facts": pl.lit(True),
        }.items()
    )
    return theirs.with_row_index().join(current, on=FIGURE, how="left").with_columns(verdict=verdict).drop("index")


def differences(facts):
    """Every quarter that some pair of an item's facts would give, whether or not they belong together."""
    tags = TERMS.filter(pl.col("item").is_in(["revenue", "net_income", "operating_cash_flow"]))
    spans = facts.join(tags.select(pl.col("item").cast(pl.String), concept="name").unique(), on="concept")
    spans = spans.drop("concept").unique()
    pairs = spans.join(spans, on=["cik", "item", "period_start"], suffix="_before")
    quarters = pairs.filter((pl.col("period_end") - pl.col("period_end_before")).dt.total_days().is_between(77, 119))
    return quarters.with_columns(pl.col("value") - pl.col("value_before"))


def agrees(value):
    return (value - THEIRS).abs() <= THEIRS.abs() * 0.0005


def coverage(ours):
    """Of the company-years that have net income and assets, how many have each item."""
    annual = ours.filter(pl.col("period").is_in(["FY", "instant"]), fiscal_quarter=4).select(
        "cik", "fiscal_year", "item"
    )
    by_year = annual.unique().group_by("cik", "fiscal_year").agg("item")
    whole = by_year.filter(pl.col("item").list.contains("net_income"), pl.col("item").list.contains("assets"))
    print(f"\n{whole.height:,} company-years of {whole['cik'].n_unique():,} companies")
    return whole["item"].explode().value_counts().sort("count", "item", descending=[True, False])


def main(home, edgartools, fmp, disagreements=None):
    db = pitdb.connect(home)
    ours = db.history("fundamentals").collect()
    facts = db.history("xbrl_facts").select("cik", "concept", "period_start", "period_end", "value").collect()
    others = {"edgartools": edgartools_figures(edgartools, ours), "FMP": fmp_figures(Path(fmp), ours, db)}
    rows = pl.concat(settled(theirs, ours, facts).with_columns(other=pl.lit(name)) for name, theirs in others.items())
    with pl.Config(tbl_rows=-1, tbl_cols=-1, fmt_str_lengths=60, tbl_width_chars=160):
        counts = rows.group_by("other", "verdict", "item").len().sort("item")
        print(counts.pivot("item", index=["other", "verdict"]).fill_null(0).sort("other", "verdict"))
        compared = others["edgartools"]
        comparable = ours.filter(pl.col("period") != "TTM").join(compared, on="cik", how="semi")
        only_ours = (
            comparable.join(compared, on="item", how="semi").unique(FIGURE).join(compared, on=FIGURE, how="anti")
        )
        print("Only in pitdb, not in edgartools:", dict(only_ours["item"].value_counts().sort("item").rows()))
        print(coverage(ours))
    if disagreements:
        rows.filter(pl.col("verdict") != "1 agrees").sort("other", "verdict", *FIGURE).write_csv(disagreements)


if __name__ == "__main__":
    main(*sys.argv[1:])
