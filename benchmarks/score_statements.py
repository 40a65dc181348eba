"""Scores the statements in a home of `wide.tsv`: `python -m benchmarks.score_statements HOME`."""

import sys
from collections.abc import Iterator

import polars as pl
from polars import col

import pitdb
from pitdb.tables.statements.periods import nearest_month_end
from pitdb_tests.support import CORPUS

_CELL = ["cik", "item", "period", "month"]
_TRAILING = ("revenue", "net_income", "operating_cash_flow")
_WITHIN = 0.005


def labelled(name: str) -> pl.DataFrame:
    rows = pl.read_csv(CORPUS / "wide" / name, infer_schema_length=None, try_parse_dates=True)
    return rows.with_row_index("line").with_columns(month=nearest_month_end(col.period_end))


def _beside(labels: pl.DataFrame, versions: pl.DataFrame) -> pl.DataFrame:
    ours = versions.select(*_CELL[:3], "superseded_at", month=nearest_month_end(col.period_end), ours="value")
    return labels.join(ours, on=_CELL, how="left")


def _is_ours(figure: str) -> pl.Expr:
    return ((col.ours - col(figure)).abs() <= _WITHIN * col(figure).abs()).fill_null(False)


def agreed(versions: pl.DataFrame) -> pl.DataFrame:
    """The cells on which two vendors agree, and whether some version `matches`."""
    labels = labelled("agreed.csv")
    return labels.join(_beside(labels, versions).group_by("line").agg(matches=_is_ours("value").any()), on="line")


def wrong(versions: pl.DataFrame) -> pl.DataFrame:
    """The figures that were wrong. One `is_mended` if some version is right, and none has the wrong value."""
    labels = labelled("wrong.csv")
    is_mended = (_is_ours("right").any() | col("right").is_null().all()) & ~(_is_ours("got") & ~_is_ours("right")).any()
    return labels.join(_beside(labels, versions).group_by("line").agg(is_mended=is_mended), on="line")


def reports(versions: pl.DataFrame, checks: pl.DataFrame) -> pl.DataFrame:
    """The 10-Qs and 10-Ks since 2012, after a company's first 10-K, and whether each `has_ttm` a day later."""
    first_annual = col.available_at.filter(col.form == "10-K").min().over("cik")
    filed = checks.filter(col.form.is_in(["10-Q", "10-K"]), col.available_at > first_annual)
    filed = filed.filter(col.filing_date.dt.year() >= 2012).select(
        "cik", "accession", "period_end", filed_at="available_at"
    )
    trailing = versions.filter(col.item.is_in(_TRAILING), period="TTM")
    in_time = filed.join(trailing.drop("accession"), on=["cik", "period_end"]).filter(
        col.available_at <= col.filed_at + pl.duration(days=1)
    )
    found = in_time.group_by("cik", "accession").agg(items=col.item.unique())
    rows = filed.drop_nulls("period_end").join(found, on=["cik", "accession"], how="left")
    return rows.with_columns(has_ttm=(col("items").list.len() == len(_TRAILING)).fill_null(False))


def excess_debts(versions: pl.DataFrame, flags: pl.DataFrame) -> pl.DataFrame:
    """The balance sheets whose debt exceeds their liabilities, and whether each `is_flagged`."""
    sheets = (
        versions.filter(col.superseded_at.is_null(), period="instant")
        .group_by("cik", "period_end")
        .agg(
            debt=col.value.filter(col.item.is_in(["short_term_debt", "long_term_debt"])).sum(),
            liabilities=col.value.filter(item="liabilities").first(),
        )
    )
    flagged = flags.filter(col.item.str.ends_with("_debt")).select("cik", "period_end", is_flagged=True).unique()
    return sheets.filter(col.debt > col.liabilities).join(flagged, on=["cik", "period_end"], how="left")


def fourth_quarters(versions: pl.DataFrame) -> pl.DataFrame:
    """The fourth quarters that have net income, and whether each `has_eps`."""
    quarters = versions.filter(period="Q", fiscal_quarter=4).group_by("cik", "period_end")
    return quarters.agg(has_eps=(col.item == "eps_diluted").any(), known=(col.item == "net_income").any()).filter(
        "known"
    )


def scores(versions: pl.DataFrame, checks: pl.DataFrame, flags: pl.DataFrame) -> Iterator[str]:
    cells, lines, debts = agreed(versions), wrong(versions), excess_debts(versions, flags)
    by_item = cells.group_by("item").agg(col.matches.mean()).sort("matches", "item")
    yield f"agreed cells that match: {cells['matches'].mean():.1%} of {cells.height:,}"
    yield "  " + ", ".join(f"{item} {share:.1%}" for item, share in by_item.iter_rows())
    yield f"lines still wrong: {(~lines['is_mended']).sum()} of {lines.height}"
    filed, quarters = reports(versions, checks), fourth_quarters(versions)
    yield f"reports with trailing years: {filed['has_ttm'].mean():.1%} of {filed.height:,}"
    yield f"debt above liabilities: {debts.height}, of which {debts['is_flagged'].null_count()} are not flagged"
    yield f"fourth quarters with diluted EPS: {quarters['has_eps'].mean():.1%} of {quarters.height:,}"


if __name__ == "__main__":
    database = pitdb.connect(sys.argv[1])
    is_wide = col.cik.is_in([int(path.name[3:13]) for path in (CORPUS / "wide" / "companyfacts").iterdir()])
    tables = (
        database.history(name).filter(is_wide).collect()
        for name in ("fundamentals", "balance_checks", "statement_flags")
    )
    print(*scores(*tables), sep="\n")
