"""One company's page: identity, price, statements as first filed and as restated, and each filing's check."""

import polars as pl
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter
from polars import col

from pitdb.clock.instants import as_day
from pitdb.pages.rendering import BLUE, GREY, ORANGE, WIDTH_INCHES, as_svg, chart_style, rendered
from pitdb.reader.company import HEADLINE_ITEMS, Company, amount
from pitdb.store.releases import Release

_YEARS = 8
_MOST_RESTATEMENTS = 40
_PLOTTED = ("revenue", "net_income")


def company_page(company: Company, release: Release) -> str:
    years = company.years_as_filed_and_restated()
    ends = years.filter(period="FY")["period_end"].unique().sort().tail(_YEARS).to_list()
    cells = {(row["item"], row["period_end"]): row for row in years.iter_rows(named=True)}
    bars = company.bars()
    with chart_style():
        flows = years.filter(col.item.is_in(_PLOTTED), col.unit == col.unit.filter(col.item.is_in(_PLOTTED)).last())
        charts = {"price": bars.height and _price_chart(bars), "statements": flows.height and _statement_chart(flows)}
    restatements = company.restatements()
    return rendered(
        "company.html",
        release=release,
        day=as_day(company.snapshot.time),
        cik=company.cik,
        security_id=company.security_id,
        spans={
            table: company.of_security(f"{table}_history").sort("start_date").to_dicts()
            for table in ("name", "symbol", "issuer")
        },
        industries=company.of("industry_history").collect().to_dicts(),
        charts=charts,
        ends=ends,
        items=[item for item in HEADLINE_ITEMS if any((item, end) in cells for end in ends)],
        cells=cells,
        currencies=years["unit"].str.head(3).unique().sort().to_list(),
        restatements=restatements.head(_MOST_RESTATEMENTS).to_dicts(),
        restated=restatements.height,
        checks=company.of("balance_checks").sort("available_at", descending=True).collect().to_dicts(),
        amount=amount,
    )


def _price_chart(bars: pl.DataFrame) -> Markup:
    axes = (figure := Figure((WIDTH_INCHES, 3))).subplots()
    if not bars["traded"].equals(bars["adjusted"]) and bars["traded"].count():
        axes.plot(bars["date"], bars["traded"], color=GREY, linewidth=0.8, label="as traded")
    axes.plot(bars["date"], bars["adjusted"], color=BLUE, linewidth=1, label="adjusted for splits")
    axes.set_yscale("log")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda price, _: f"{price:,g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())
    figure.legend(loc="outside upper left", ncols=2)
    return as_svg(figure)


def _statement_chart(flows: pl.DataFrame) -> Markup:
    figure = Figure((WIDTH_INCHES, 2.8))
    for axes, item in zip(figure.subplots(1, len(_PLOTTED)), _PLOTTED, strict=True):
        rows = flows.filter(item=item)
        years = rows["period_end"].dt.offset_by("-1w").dt.year()  # A year of 52 weeks can end early in January.
        axes.bar(years, rows["value"] / 1e6, width=0.7, color=BLUE, label="as it stands")
        axes.plot(years, rows["first_value"] / 1e6, "D", color=ORANGE, markersize=4, label="as first filed")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda millions, _: f"{millions:,.10g}"))
        axes.set_title(f"{item}, in millions", fontsize=9)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper left", ncols=2)
    return as_svg(figure)
