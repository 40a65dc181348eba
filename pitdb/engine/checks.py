"""Holds rows to their table's contract, before they replace anything."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import msgspec
import polars as pl

from pitdb.contract.ordering import continues
from pitdb.contract.step import Step
from pitdb.contract.table import Rule, Table
from pitdb.contract.years import UNDATED
from pitdb.engine.dev import Counts
from pitdb.engine.running import year_of
from pitdb.progress import counted

if TYPE_CHECKING:
    import pandera.polars as pa

SCHEMA_CHECK = "types_nulls_and_unique_key"
COUNT_CHECK = "every_parsed_row_is_accounted_for"
YEAR_CHECK = "every_row_has_a_year_file"
REPLAY_CHECK = "replay_proof"
SAMPLE_ROWS = 20
_WAY_OUT = "`pitdb withdraw FILE_OR_SHA --reason TEXT` takes a file out of the build."


@dataclass(frozen=True)
class Violation:
    table: Table
    check: str
    year: int
    detail: str
    sample: pl.DataFrame
    raw_files: tuple[str, ...] = ()

    def __str__(self) -> str:
        when = "" if self.year == UNDATED else f" in {self.year}"
        way_out = f", from {', '.join(self.raw_files)}. {_WAY_OUT}" if self.raw_files else ""
        return f"{self.table.name} fails {self.check}{when}: {self.detail}{way_out}"


def checks_of(step: Step, table: Table) -> dict[str, str]:
    """The name and description of each check on a table."""
    checks = {SCHEMA_CHECK: f"Columns have their declared types and nulls, and ({', '.join(table.key)}) is unique."}
    if table in step.loads:
        checks[COUNT_CHECK] = "Each parsed row is loaded, a duplicate of a loaded one, overruled by one, or rejected."
    if step.yearly:
        checks[YEAR_CHECK] = "No row is dated in a year that the step does not build, where it would be lost."
    if table in replayed_tables(step):
        checks[REPLAY_CHECK] = "Built again with everything after a sampled cutoff erased, it has the same rows."
    return checks | {rule.name: rule.description for rule in table.all_rules}


def replayed_tables(step: Step) -> tuple[Table, ...]:
    """The tables with `available_at` of a step that reads anything that the proof could erase."""
    dated = (use for use in step.uses if isinstance(use.input, Table) and "available_at" in use.input.schema)
    if all(use.premise for use in dated):
        return ()
    return tuple(table for table in step.tables if "available_at" in table.schema)


def check_rows(table: Table, rows: pl.DataFrame, year: int) -> list[Violation]:
    """Takes rows in the order of their key, collected, because pandera checks only the types of a lazy frame."""
    if rows.is_empty() and rows.schema == table.schema:
        return []
    from pandera.errors import SchemaErrors

    try:
        _pandera_schema(table).validate(rows, lazy=True)
    except SchemaErrors as errors:
        rules = {rule.name: rule.description for rule in table.all_rules}
        violations = []
        for error in errors.schema_errors:
            name = getattr(error.check, "name", None)
            if isinstance(passed := error.check_output, pl.DataFrame):
                offending = rows.filter(~passed["check_output"])
                what = f" ({rules.get(str(name)) or str(error).partition(chr(10))[0]})"
                detail = f"{counted(offending.height, 'row')}{what}"
            else:
                offending, detail = rows.clear(), str(error)
            check = str(name) if name in rules else SCHEMA_CHECK
            violations.append(Violation(table, check, year, detail, offending.head(SAMPLE_ROWS)))
        return violations
    return []


def check_years(table: Table, returned: pl.DataFrame, year: int, built_years: Sequence[int]) -> list[Violation]:
    """Rows of other years are left to those years' own calls, so there must be such calls."""
    if year == UNDATED or (lost := returned.filter(~year_of(table).is_in(built_years).fill_null(False))).is_empty():
        return []
    return [Violation(table, YEAR_CHECK, year, counted(lost.height, "row"), lost.head(SAMPLE_ROWS))]


def check_counts(table: Table, counts: Counts, year: int) -> list[Violation]:
    unexplained = counts.parsed - counts.loaded - counts.duplicate - counts.rejected - counts.overruled
    if not unexplained:
        return []
    detail = f"{counted(abs(unexplained), 'row')} {'vanished' if unexplained > 0 else 'appeared'}"
    return [Violation(table, COUNT_CHECK, year, detail, pl.DataFrame([msgspec.structs.asdict(counts)]))]


@cache
def _pandera_schema(table: Table) -> "pa.DataFrameSchema":
    import pandera.polars as pa  # Takes two seconds, which a run with nothing to build need not pay.

    def as_check(rule: Rule) -> pa.Check:
        return pa.Check(lambda data: data.lazyframe.select(rule.holds.fill_null(True)), name=rule.name)

    # In sorted rows this is ten times as fast as pandera's own `unique`.
    once = ~continues(table.key) & ~continues(table.key).shift(-1, fill_value=False)
    unique = [Rule("the key is repeated", "", once)] if table.key else []
    return pa.DataFrameSchema(
        {column.name: pa.Column(column.dtype, nullable=column.nullable) for column in table.columns},
        checks=[as_check(rule) for rule in (*unique, *table.all_rules)],
        strict=True,
        name=table.full_name,
    )
