import polars as pl

from pitdb.clock.availability import at_ex_date
from pitdb.clock.instants import day_of
from pitdb.contract.columns import AVAILABILITY, PROVENANCE, SECURITY_ID, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Rule, Table
from pitdb.datasets.prices import ACTIONS
from pitdb.identity.placing import PLACING, place
from pitdb.tables.action_coverage import ACTION_COVERAGE, with_coverage
from pitdb.tables.shared.price_ranks import CORRECTIONS, PROVIDER_RANK

KINDS = ("split", "dividend", "spin_off")

CORPORATE_ACTIONS = Table(
    "public.corporate_actions",
    "Splits, dividends and spin-offs.",
    columns=(
        SECURITY_ID,
        Column("ex_date", pl.Date, "The first day of trading without it."),
        Column("kind", pl.String, "`split`, `dividend` or `spin_off`."),
        Column(
            "value",
            pl.Float64,
            "A split's new shares for each old one; a dividend's cash for each share as then traded; "
            "the factor by which a spin-off lowered the price, leaving the share count alone.",
        ),
        *AVAILABILITY,
        *PROVENANCE,
    ),
    key=("security_id", "ex_date", "kind"),
    dated_by="ex_date",
    measures="ex_date",
    rules=(Rule("value_is_positive", "Every value is above zero.", pl.col("value") > 0),),
)

_SAME_ACTION_WITHIN = pl.duration(days=4)
_SAME_VALUE_WITHIN = 0.01
_VALUE = pl.col("value")

# One source's split is another's spin-off, so the two compete for the day.
_EVENT = ("security_id", "ex_date", "is_cash")


@builds(CORPORATE_ACTIONS, loads=ACTIONS, uses=[*PLACING, ACTION_COVERAGE])
def corporate_actions(inputs: Inputs) -> Load:
    actions = (
        inputs.load(ACTIONS)
        .with_columns(at_ex_date(pl.col("ex_date")), is_cash=pl.col("kind") == "dividend", rank=PROVIDER_RANK)
        .reject(pl.col("available_at").is_null(), "the ex-date is outside the calendar")
        .reject(~pl.col("kind").is_in(KINDS), "the kind is not split, dividend or spin_off")
        .reject(_VALUE <= 0, "the value is not positive")
    )
    return (
        place(actions, inputs, "ex_date")
        .then(_with_withdrawals, inputs[ACTION_COVERAGE])
        .reject(pl.col("is_withdrawn"), "it was announced, but no list fetched after its ex-date has it")
        .then(_adding_same_day_dividends)
        .reject(_VALUE == 0, "the value rounds to nothing")
        .then(_with_last_sighting)
        # The newest value wins, from the first file that had it: a refetch that repeats an action changes no row.
        .keep_first(_EVENT, "rank", "age", "captured_at")
        .then(_with_misdatings)
        .reject(pl.col("is_misdated"), "a better or newer source has the same action a few days away")
        .with_columns(value=_unrounded(), kind=pl.when(_poses_as_split()).then(pl.lit("spin_off")).otherwise("kind"))
    )


def _with_withdrawals(actions: pl.DataFrame, coverage: pl.LazyFrame) -> pl.DataFrame:
    rows = actions.lazy().sort("ex_date", maintain_order=True)
    for kind in ("split", "dividend"):
        rows = with_coverage(rows, coverage, kind, "ex_date")
    covered = pl.when("is_cash").then("dividend_covered_since").otherwise("split_covered_since").is_not_null()
    only_announced = day_of(pl.col("captured_at").max().over(_EVENT)) < pl.col("ex_date")
    return rows.with_columns(is_withdrawn=covered & only_announced & (pl.col("source") != CORRECTIONS)).collect()


def _adding_same_day_dividends(actions: pl.DataFrame) -> pl.DataFrame:
    """A list gives a regular and a special dividend as two rows. An equal amount is a repeated row."""
    in_one_file = (*_EVENT, "raw_sha256", "captured_at")
    distinct = pl.when(pl.struct(*in_one_file, "value").is_first_distinct()).then(_VALUE)
    return actions.with_columns(distinct=distinct).with_columns(
        value=pl.when("is_cash").then(pl.col("distinct").sum().over(in_one_file).round(10)).otherwise(_VALUE)
    )


def _with_last_sighting(actions: pl.DataFrame) -> pl.DataFrame:
    """The newest file in which a source gave that value, and its `age`."""
    same = (*_EVENT, "source", "value")
    return actions.sort("captured_at", "raw_sha256", maintain_order=True).with_columns(
        age=-pl.col("captured_at").last().over(same).dt.epoch(), listed_in=pl.col("raw_sha256").last().over(same)
    )


def _with_misdatings(actions: pl.DataFrame) -> pl.DataFrame:
    """Two files that date one action differently would apply it twice."""

    def loses_to(offset: int) -> pl.Expr:
        def rival(name: str) -> pl.Expr:
            return pl.col(name).shift(offset)

        return pl.all_horizontal(
            rival("security_id") == pl.col("security_id"),
            rival("is_cash") == pl.col("is_cash"),
            (rival("ex_date") - pl.col("ex_date")).abs() <= _SAME_ACTION_WITHIN,
            (rival("value") / _VALUE - 1).abs() <= _SAME_VALUE_WITHIN,
            rival("standing") < pl.col("standing"),
        )

    standing = pl.struct("rank", "age", "listed_in").rank("dense")
    ordered = actions.with_columns(standing=standing).sort("security_id", "is_cash", "ex_date")
    return ordered.with_columns(is_misdated=loses_to(1) | loses_to(-1))


def _unrounded() -> pl.Expr:
    """Vendors write 7 as 7.00000700001, and one for three as 0.3333."""
    whole = pl.when(_VALUE >= 1).then(_VALUE.round()).otherwise(1 / (1 / _VALUE).round())
    return pl.when(~pl.col("is_cash"), _VALUE >= 0.01, (whole - _VALUE).abs() < 5.1e-5).then(whole).otherwise(_VALUE)


def _poses_as_split() -> pl.Expr:
    """A true split is a ratio of small numbers, or a stock dividend in whole percent. IBM's 1.046 is neither."""

    def is_in_parts_of(denominator: int, tolerance: float) -> pl.Expr:
        return ((_VALUE * denominator).round() / denominator - _VALUE).abs() < tolerance

    is_ratio = pl.any_horizontal(
        is_in_parts_of(1, 5e-3), is_in_parts_of(100, 5e-5), *(is_in_parts_of(parts, 5e-4) for parts in (3, 6, 8))
    )
    return (pl.col("kind") == "split") & (_VALUE > 1) & ~is_ratio & (pl.col("source") != CORRECTIONS)
