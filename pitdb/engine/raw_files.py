"""Names the raw files behind rows, for messages."""

from collections.abc import Collection
from dataclasses import replace

import polars as pl

from pitdb.contract.dataset import CAPTURES
from pitdb.contract.step import Inputs
from pitdb.engine.checks import Violation
from pitdb.engine.workspace import Workspace

_MOST_FILES_NAMED = 3
_SUBJECTS = ("accession", "security_id", "cik", "symbol")
_MATCHED_ON = (*_SUBJECTS, "date", "period_end")


def names_of(workspace: Workspace, checksums: Collection[str]) -> dict[str, str]:
    """For each raw file, its name or URL and the start of its checksum: `KO.csv (3fa4c1d2e5b6)`."""
    names: dict[str, str] = {}
    if files := list(workspace.parsed.rows_by_file(CAPTURES)):
        captures = workspace.storage.scan(files).filter(pl.col("raw_sha256").is_in(checksums))
        names = dict(captures.select("raw_sha256", pl.coalesce("name", "url")).collect().iter_rows())
    return {sha256: f"{names.get(sha256, 'a file')} ({sha256[:12]})" for sha256 in checksums}


def with_raw_files(workspace: Workspace, violation: Violation, inputs: Inputs) -> Violation:
    """The violation, naming the raw files of its rows. A derived row's are those of its inputs' rows like it."""
    rows = violation.sample
    if "raw_sha256" not in rows.columns:
        rows = pl.concat([_files_like(rows, given) for given in (*inputs.frames.values(), pl.LazyFrame())])
    checksums = rows["raw_sha256"].drop_nulls().unique(maintain_order=True).head(_MOST_FILES_NAMED)
    return replace(violation, raw_files=tuple(names_of(workspace, checksums.to_list()).values()))


def _files_like(sample: pl.DataFrame, given: pl.LazyFrame) -> pl.DataFrame:
    schema = given.collect_schema()
    shared = [name for name in _MATCHED_ON if name in schema and sample.schema.get(name) == schema[name]]
    if "raw_sha256" not in schema or not set(shared) & set(_SUBJECTS):
        return pl.DataFrame(schema={"raw_sha256": pl.String})
    return given.join(sample.lazy(), on=shared, how="semi").select(pl.col("raw_sha256").unique().sort()).collect()
