"""Settles each large move by its witnesses, and else by its shape."""

import math

import polars as pl
from polars import col

from pitdb.contract.columns import SECURITY_ID, Column, optional
from pitdb.contract.ordering import continues
from pitdb.contract.statuses import first_that_holds
from pitdb.contract.step import Inputs, Use
from pitdb.contract.table import Table
from pitdb.datasets.split_ratios import log_size, usual_ratio
from pitdb.identity.contracts import CONFIRMATIONS
from pitdb.tables.cusip_links import CUSIP_HOLDERS
from pitdb.tables.price_steps import PRICE_STEPS
from pitdb.tables.share_changes import SHARE_CHANGES, touches_year, with_counts_around

LARGE_MOVE = 0.25
WITHHELD = ("disputed", "suspected_flip", "suspected_new_shares", "suspected_split", "suspected_spin_off")

LARGE_MOVES = Table(
    "meta.large_moves",
    f"Each move of over {LARGE_MOVE:.0%} after the known actions, with its verdict. Some witnesses came out later, "
    "and a snapshot does not hide this table.",
    columns=(
        SECURITY_ID,
        Column("date", pl.Date, "The trading day."),
        Column("move", pl.Float64, "The return, if the move is real."),
        Column("verdict", pl.String, "`confirmed` or `unconfirmed` if it is kept; else the day's `ret_status`."),
        Column("grounds", pl.String, "The witness or the shape that decided."),
        optional("volume_ratio", "Shares or dollars traded, whichever rose less, over the median of ten days before."),
        optional("swing", "The day's high over its low."),
        optional("count_growth", "The share count filed after the day over that filed before it."),
    ),
    key=("security_id", "date"),
    dated_by="date",
    may_shrink=True,
)

WITNESSES = (
    Use(PRICE_STEPS, columns=("security_id", "date", "since", "move")),
    Use(SHARE_CHANGES, where=touches_year),
    Use(CUSIP_HOLDERS, back=1),
    Use(CONFIRMATIONS),
)
"""What a step must use to call `large_moves`."""

_DAY = ["security_id", "date"]
_USUAL_VOLUME_DAYS = 10
# In the corpus, splits and spin-offs bring at most 3.7 times the usual dollars, and most real crashes 7 or more.
_BUSY, _HEAVY = 2, 4
_CALM_SWING = 1.08
_TWO_FOR_ONE_AT_LEAST = math.log(1.7)
_NEAR_A_RATIO = 0.035
_DRIFT_A_DAY = 0.06  # Three standard deviations, for an ordinary stock.
_IMPLAUSIBLE = math.log(5)
_FLIP_MEMORY = pl.duration(days=30)
_NEW_CUSIP_WITHIN = pl.duration(days=7)
# One tick can halve a penny stock, and one trade can move a thin one.
_PENNY_STOCK_DOLLARS = 1
_THIN_DOLLARS_A_DAY = 1_000_000

_SIZE = log_size(col.growth)
_IS_NEAR_A_RATIO = usual_ratio(col.growth, _NEAR_A_RATIO).is_not_null()
_IS_CALM = (col.swing <= _CALM_SWING).fill_null(True)
_IS_PENNIES = (pl.max_horizontal("close", "last_close") < _PENNY_STOCK_DOLLARS).fill_null(False)


def large_moves(days: pl.DataFrame, inputs: Inputs) -> pl.DataFrame:
    """The large moves among a step's days, which are in order, with each one's verdict and `is_unconfirmed`."""
    is_large = (col.growth - 1).abs() > LARGE_MOVE
    usual = col.turnover.shift().rolling_median(_USUAL_VOLUME_DAYS, min_samples=1).over("security_id")
    moves = (
        days.filter(col.security_id.is_in(days.filter(is_large)["security_id"].implode()))
        .with_columns(usual=usual)
        # A split leaves the dollars as they were, and divides the shares by the move. News raises both.
        .with_columns(volume_ratio=(col.turnover / col.usual / col.growth.clip(lower_bound=1)).fill_nan(None))
        .filter(is_large)
    )
    moves = _with_witnesses(moves, inputs)
    cases = _cases()
    verdicts = {grounds: verdict for verdict, grounds, _ in cases}
    judged = moves.with_columns(grounds=first_that_holds({grounds: holds for _, grounds, holds in cases}))
    judged = judged.with_columns(verdict=col.grounds.replace_strict(verdicts, return_dtype=pl.String))
    # Counts come out later, so they must not show in what a snapshot has of the day.
    by_hand, stated, *others = _witnesses_of_the_day().values()
    is_vouched_for = by_hand | stated | (pl.any_horizontal(others) & ~_could_be_a_spin_off())
    return judged.with_columns(move=col.growth - 1, is_unconfirmed=~col.verdict.is_in(WITHHELD) & ~is_vouched_for)


def _cases() -> list[tuple[str, str, pl.Expr]]:
    """Each verdict with its grounds. The first that holds decides."""
    by_hand, stated, *others = (("confirmed", *witness) for witness in _witnesses_of_the_day().items())
    is_leap, is_unlisted = col.growth.log() > _TWO_FOR_ONE_AT_LEAST, col.split.is_null()
    no_split_filed = (col.filed_split == 1) & (log_size(col.count_growth) < _SIZE / 3)
    is_split_filed = is_unlisted & (log_size(col.growth * col.filed_split) < _SIZE / 3)
    count_fell = is_unlisted & is_leap & (col.count_growth < 1 / col.growth.sqrt())
    resumes_far_higher = ~col.follows & (col.growth.log() > _IMPLAUSIBLE)
    is_split_refuted = _looks_like_a_split() & _IS_NEAR_A_RATIO & no_split_filed
    is_spin_off = _is_without_news(_BUSY) & (col.growth < 1) & (no_split_filed | ~_looks_like_a_split())
    return [
        by_hand,
        stated,
        ("disputed", "another source's closes show no such move", col.is_disputed),
        ("suspected_flip", "it quietly undoes another jump", _undoes_the_last()),
        ("suspected_split", "the share counts show a split of that size", is_split_filed),
        ("suspected_new_shares", "the stock has a new CUSIP", is_leap & col.has_new_cusip),
        ("suspected_new_shares", "the share count fell by as much", count_fell),
        ("suspected_new_shares", "trading resumes at over five times the price", resumes_far_higher),
        ("confirmed", "it has a split's ratio, but the share counts show none", is_split_refuted),
        ("suspected_spin_off", "it is no split, but fell overnight with no sign of news", is_spin_off),
        ("suspected_split", "it has a split's size, came overnight, and brought no volume", _looks_like_a_split()),
        ("suspected_flip", "it rose overnight with no sign of news", _is_without_news(_BUSY)),
        ("unconfirmed", "it fell overnight on little volume, as at a spin-off", _could_be_a_spin_off()),
        *others,
        ("confirmed", "the share counts show no split", no_split_filed),
        ("unconfirmed", "it has no witness, and does not look like a split", pl.lit(True)),
    ]


def _looks_like_a_split() -> pl.Expr:
    """Whether it is as large as 2-for-1 or near a smaller ratio, and neither the range nor the volume shows news."""
    is_overnight = (col.swing.log() < _SIZE / 3).fill_null(True)
    is_large = (_SIZE > _TWO_FOR_ONE_AT_LEAST) & is_overnight & _is_quieter_than(_HEAVY)
    is_small = _IS_NEAR_A_RATIO & _IS_CALM & _is_quieter_than(_BUSY)
    is_beyond_drift = _SIZE / col.sessions.sqrt() > _DRIFT_A_DAY
    return (is_large | is_small) & is_beyond_drift & ((_SIZE > _IMPLAUSIBLE) | ~_IS_PENNIES)


def _is_without_news(volume_ratio: float) -> pl.Expr:
    """Whether a stock that trades a lot had an ordinary day at its new price. Without a range that cannot be told."""
    is_telling = col.follows & (col.usual > _THIN_DOLLARS_A_DAY) & (col.swing > 1) & ~_IS_PENNIES
    return is_telling & _IS_CALM & (col.volume_ratio <= volume_ratio)


def _could_be_a_spin_off() -> pl.Expr:
    """Whether it is a fall that no witness to splits can vouch for. Vendors leave spin-offs unadjusted."""
    return ((col.growth < 1) & _is_without_news(_HEAVY)).fill_null(False)


def _undoes_the_last() -> pl.Expr:
    is_back = (
        continues(["security_id"])
        & (col.date.diff() <= _FLIP_MEMORY)
        & (log_size(col.growth * col.growth.shift()) < 0.15)
    )
    return is_back & (_SIZE > _TWO_FOR_ONE_AT_LEAST) & _IS_CALM & _is_quieter_than(_HEAVY) & ~_IS_PENNIES


def _is_quieter_than(volume_ratio: float) -> pl.Expr:
    return (col.volume_ratio <= volume_ratio).fill_null(True)


def _witnesses_of_the_day() -> dict[str, pl.Expr]:
    return {
        "a correction confirms it": col.is_confirmed,
        "its source states the return": col.uses_own & col.own_is_stated,
        "a file that is adjusted for splits has it": col.uses_own,
        "a list of splits covers the day": col.knows_splits,
    }


def _with_witnesses(moves: pl.DataFrame, inputs: Inputs) -> pl.DataFrame:
    asked = moves.lazy().select(*_DAY, "since", "uses_own", ours=col.close / col.last_close)
    rivals = asked.join(inputs[PRICE_STEPS], on=[*_DAY, "since"])
    cusips = inputs[CUSIP_HOLDERS].group_by("security_id", "cusip").agg(first_seen=col.date.min())
    new_cusips = cusips.filter(col.first_seen > col.first_seen.min().over("security_id"))
    confirmations = inputs[CONFIRMATIONS]
    findings = {
        "is_disputed": rivals.filter(~col.uses_own, log_size(col.move) < log_size(col.ours) / 3),
        "has_new_cusip": asked.join(new_cusips, on="security_id").filter(
            col.first_seen.is_between("since", col.date + _NEW_CUSIP_WITHIN)
        ),
        "is_confirmed": asked.join(confirmations, on=_DAY),
    }
    flags = {name: found.select(pl.struct(_DAY)).collect().to_series().implode() for name, found in findings.items()}
    rows = with_counts_around(moves, inputs[SHARE_CHANGES], "date")
    return rows.with_columns(**{name: pl.struct(_DAY).is_in(days) for name, days in flags.items()})
