"""The page that answers: is this database fit for my study?"""

import math
from collections.abc import Sequence

import polars as pl
from markupsafe import Markup
from matplotlib.dates import AutoDateLocator, DateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter
from polars import col

from pitdb.pages.rendering import BLUE, GREY, ORANGE, RED, WIDTH_INCHES, as_svg, chart_style, rendered
from pitdb.reader import fitness, status
from pitdb.reader.index_gaps import index_gaps
from pitdb.reader.stored import Stored

_MOST_ROWS = 10
_MOST_REASONS = 15
_MOST_POINTS = 1500
_PLOTS_IN_A_ROW = 5
_FEWEST_MONTHS = 6


def report_page(stored: Stored, undone: Sequence[object] = ()) -> str:
    coverage, filled = status.coverage(stored), fitness.factor_coverage(stored)
    rejections, moves = status.rejections(stored), fitness.large_moves(stored)
    returns = {name: fitness.long_short(stored, name) for name in fitness.features_of(stored)}
    returns = {name: months for name, months in returns.items() if months.height >= _FEWEST_MONTHS}
    has_indexes = "index_members" in stored.release.tables
    indexes = (
        stored.history("index_members").select(col.index_name.unique().sort()).collect().to_series()
        if has_indexes
        else ()
    )
    with chart_style():
        charts = {
            "coverage": coverage.height and _coverage_chart(coverage),
            "factors": filled.height and _factor_chart(filled),
            "rejections": rejections.height and _rejection_chart(rejections.head(_MOST_REASONS)),
            "moves": moves.height and _move_chart(moves.head(_MOST_POINTS)),
            "returns": returns and _return_charts(returns),
        }
    return rendered(
        "report.html",
        release=stored.release,
        charts=charts,
        summary=status.summary(stored),
        coverage=coverage,
        indexes={name: index_gaps(stored.history, name) for name in indexes},
        rejections=rejections.head(_MOST_REASONS).to_dicts(),
        moves={
            side: moves.filter(is_withheld=side == "withheld").head(_MOST_ROWS).to_dicts()
            for side in ("kept", "withheld")
        },
        performance=[_performance(name, months) for name, months in returns.items()],
        fewest_stocks=fitness.FEWEST_STOCKS,
        tables=status.freshness(stored).to_dicts(),
        undone=undone,
    )


def _performance(name: str, months: pl.DataFrame) -> dict[str, object]:
    figures = months.select(
        months=pl.len(),
        mean=col.ret.mean(),
        t=(col.ret.mean() / col.ret.std() * pl.len().sqrt()).fill_nan(None),
        french_mean=col.french.mean(),
        correlation=pl.when(col.french.count() >= _FEWEST_MONTHS).then(pl.corr("ret", "french")).fill_nan(None),
    )
    return {"name": name, "french": fitness.FRENCH_NAMES.get(name), **figures.row(0, named=True)}


def _coverage_chart(coverage: pl.DataFrame) -> Markup:
    axes = (figure := Figure((WIDTH_INCHES, 3.2))).subplots()
    year, filers, unpriced, dead = (
        coverage[name] for name in ("year", "companies that filed", "without prices", "of which dead or unlisted")
    )
    axes.bar(year, filers - unpriced, color=BLUE, label="filers with prices")
    axes.bar(year, unpriced - dead, bottom=filers - unpriced, color=GREY, label="living filers without prices")
    axes.bar(year, dead, bottom=filers - dead, color=RED, label="dead or unlisted filers without prices")
    axes.plot(year, coverage["stocks with prices"], color=ORANGE, marker=".", label="stocks with prices")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside upper left", ncols=4)
    return as_svg(figure)


def _factor_chart(filled: pl.DataFrame) -> Markup:
    years = pl.int_range(filled["year"][0], filled["year"][-1] + 1, dtype=pl.Int32, eager=True).to_frame("year")
    shares = years.join(filled, on="year", how="left", maintain_order="left").drop("year", "rows").fill_null(0)
    axes = (figure := Figure((WIDTH_INCHES, 0.8 + 0.16 * shares.width))).subplots()
    cells = axes.pcolormesh(
        [*(years["year"] - 0.5), years["year"][-1] + 0.5],
        range(shares.width + 1),
        shares.to_numpy().T,
        cmap="Blues",
        vmin=0,
        vmax=1,
    )
    axes.set_yticks([place + 0.5 for place in range(shares.width)], shares.columns, fontsize=8)
    axes.invert_yaxis()
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.colorbar(cells, format=PercentFormatter(1), shrink=0.4, label="of the year's rows")
    return as_svg(figure)


def _rejection_chart(rejections: pl.DataFrame) -> Markup:
    axes = (figure := Figure((WIDTH_INCHES, 0.6 + 0.24 * rejections.height))).subplots()
    labels = [f"{table}: {reason[:80]}" for table, reason, _ in rejections.rows()]
    axes.bar_label(axes.barh(range(len(labels)), rejections["rows"], color=GREY), fmt="{:,.0f}", padding=3)
    axes.set_yticks(range(len(labels)), labels)
    axes.set_xticks([])
    axes.invert_yaxis()
    return as_svg(figure)


def _move_chart(moves: pl.DataFrame) -> Markup:
    axes = (figure := Figure((WIDTH_INCHES, 3.2))).subplots()
    for is_withheld, label, color, marker in ((False, "kept", BLUE, "."), (True, "withheld", RED, "x")):
        side = moves.filter(is_withheld=is_withheld)
        axes.plot(side["date"], side["move"] + 1, marker, color=color, label=label)
    axes.set_yscale("log", base=2)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda growth, _: f"{growth - 1:+,.0%}"))
    figure.legend(loc="outside upper left", ncols=2)
    return as_svg(figure)


def _return_charts(returns: dict[str, pl.DataFrame]) -> Markup:
    rows = math.ceil(len(returns) / _PLOTS_IN_A_ROW)
    figure = Figure((WIDTH_INCHES, 1.5 * rows))
    beside_french_first = sorted(returns, key=lambda name: not returns[name]["french"].count())
    for place, name in enumerate(beside_french_first, 1):
        axes, months = figure.add_subplot(rows, _PLOTS_IN_A_ROW, place), returns[name]
        if (both := months.drop_nulls("french")).height:
            months = both
            axes.plot(both["month"], both["french"].cum_sum(), color=ORANGE, linewidth=1)
        axes.plot(months["month"], months["ret"].cum_sum(), color=BLUE, linewidth=1)
        axes.axhline(0, color=GREY, linewidth=0.5)
        axes.set_title(f"{name} and {fitness.FRENCH_NAMES[name].upper()}" if both.height else name, fontsize=9)
        axes.xaxis.set_major_locator(AutoDateLocator(minticks=1, maxticks=4))
        axes.xaxis.set_major_formatter(DateFormatter("%Y" if months.height > 30 else "%Y-%m"))
        axes.yaxis.set_major_locator(MaxNLocator(3))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.tick_params(labelsize=7)
    return as_svg(figure)
