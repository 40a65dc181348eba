import polars as pl
from polars import col

from pitdb.clock.availability import at_ex_date
from pitdb.contract.columns import AVAILABILITY, PROVENANCE, SECURITY_ID, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Rule, Table
from pitdb.datasets.prices import ACTIONS
from pitdb.identity.placing import PLACING, place
from pitdb.tables.action_coverage import ACTION_COVERAGE
from pitdb.tables.actions import lists, witnesses
from pitdb.tables.actions.lists import EVENT, SAME_VALUE_WITHIN
from pitdb.tables.implied_actions import IMPLIED_ACTIONS
from pitdb.tables.price_steps import PRICE_STEPS
from pitdb.tables.share_changes import SHARE_CHANGES
from pitdb.tables.shared.price_ranks import PROVIDER_RANK

KINDS = ("split", "dividend", "spin_off")

CORPORATE_ACTIONS = Table(
    "public.corporate_actions",
    "Splits, dividends and spin-offs: from lists, and those that filings or adjusted files reveal.",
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


@builds(CORPORATE_ACTIONS, loads=ACTIONS, uses=[*PLACING, ACTION_COVERAGE, PRICE_STEPS, SHARE_CHANGES, IMPLIED_ACTIONS])
def corporate_actions(inputs: Inputs) -> Load:
    steps, changes = inputs[PRICE_STEPS].collect(), inputs[SHARE_CHANGES]
    actions = _listed(inputs).then(witnesses.on_the_day_of_the_jump, steps)
    actions = actions.extend(_as_listed(lists.unlisted(inputs[IMPLIED_ACTIONS].collect(), actions.rows)))
    actions = actions.extend(_as_listed(witnesses.splits_in_adjusted_files(actions.rows, steps)))
    actions = actions.extend(_as_listed(witnesses.filed_splits(actions.rows, steps, changes)))
    settled = (
        actions.then(lists.with_day_totals)
        .reject(col.value == 0, "the value rounds to nothing")
        .then(witnesses.with_verdicts, steps, changes)
        .reject(col.fits_worse, "the closes bear out another source's ratio")
        .reject(col.never_happened, "neither the closes nor the share counts show it")
        .then(lists.with_last_sighting)
        .then(witnesses.with_dividend_verdicts)
        .reject(col.is_unfounded, "the price did not fall by so large a dividend")
        .then(witnesses.with_kinds_by_counts)
    )
    best = _best(settled).then(lists.with_misdatings)
    best = best.reject(col.is_misdated, "a better or newer source has the same action a few days away")
    return _with_hidden_splits(best).with_columns(at_ex_date(col.ex_date))


def _listed(inputs: Inputs) -> Load:
    actions = (
        inputs.load(ACTIONS)
        .with_columns(is_cash=col.kind == "dividend", rank=PROVIDER_RANK)
        .reject(at_ex_date(col.ex_date).at.is_null(), "the ex-date is outside the calendar")
        .reject(~col.kind.is_in(KINDS), "the kind is not split, dividend or spin_off")
        .reject(col.value <= 0, "the value is not positive")
    )
    return (
        place(actions, inputs, "ex_date")
        .then(lists.with_withdrawals, inputs[ACTION_COVERAGE])
        .reject(col.is_withdrawn, "it was announced, but no list fetched after its ex-date has it")
        .with_columns(**lists.as_meant())
    )


def _as_listed(inferred: pl.DataFrame) -> pl.DataFrame:
    """Inferred actions, by default splits, as rows of a list that ranks below every other."""
    kind = col.kind if "kind" in inferred else pl.lit("split")
    return inferred.with_columns(kind=kind, is_cash=kind == "dividend", rank=pl.lit(None, pl.Int64))


def _best(actions: Load) -> Load:
    """Each event as the best source's newest file has it, from the first file that did: a refetch changes no row."""
    order = ("rank", "age", "listed_in")

    def best(name: str) -> pl.Expr:
        return col(name).first().over(EVENT)

    ranked = actions.then(lambda rows: rows.sort(order, nulls_last=True, maintain_order=True))
    disagrees = (col.source != best("source")) & ((col.factor / best("factor") - 1).abs() > SAME_VALUE_WITHIN)
    return (
        ranked.reject(disagrees, "a better source has another ratio, which fits the closes as well")
        .merge(col.listed_in != best("listed_in"), EVENT)
        .keep_first((*EVENT, "kind"), "captured_at")
    )


def _with_hidden_splits(actions: Load) -> Load:
    splits = witnesses.hidden_splits(actions.rows)
    is_folded = pl.struct(EVENT).is_in(splits.select(pl.struct(EVENT)).to_series().implode())
    rest = actions.with_columns(
        value=pl.when(is_folded).then(col.value / col.filed_split).otherwise("value"),
        kind=pl.when(is_folded).then(pl.lit("spin_off")).otherwise("kind"),
    )
    return rest.extend(splits)
