"""Folds new captures into a dataset, so that a repeat costs its parse and nothing after.

A copy is what one capture says under one key. In the order of capture, equal copies in a row make a run, of which the
first and the last stay. Closes of 10, 10, 10, 11, 10 become 10, 10, 11, 10. Both ends keep their own origin, so a
symbol that changes hands within a run still gives each holder its rows.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime

import polars as pl

from pitdb.contract.dataset import Dataset, Fold
from pitdb.contract.ordering import batches_of, continues, is_duplicated
from pitdb.ingest.cache import YEAR, Folded, ParsedFile, write_parsed
from pitdb.store.parts import require_sound
from pitdb.store.storage import Storage

_BATCH_ROWS = 500_000
_SMALL_FILE_ROWS = 50_000
_MOST_SMALL_FILES = 16


class LateCapture(Exception):
    """A capture contradicts a run that it falls inside. The copies around it are gone, and must be parsed again."""


def fold_in(storage: Storage, dataset: Dataset, folded: Folded, new: Sequence[ParsedFile]) -> Folded:
    """The dataset with the new files' rows. Its rows are the same in whatever order and groups files arrive."""
    if (fold := dataset.fold) is None:
        return Folded(_compacted(storage, dataset, [*folded.files, *new]))
    years = {year for file in new for year in file.rows_by_year}
    touched = [file for file in folded.files if not years.isdisjoint(file.rows_by_year)]
    require_sound(storage, [file.key for file in touched])
    files = [*touched, *new]
    rows = storage.scan([file.key for file in files]).with_row_index("_row").filter(pl.col(YEAR).is_in(years))
    rows = rows.with_columns(_is_new=pl.col("_row") >= sum(file.rows for file in touched))
    if touched and dataset.dated_by in dataset.key:  # A reply about recent days has no rival in earlier ones.
        since = storage.scan([file.key for file in new]).select(pl.min(dataset.dated_by)).collect().item()
        rows = rows.filter(pl.col(dataset.dated_by) >= since)
    stays, last_repeat_at = pl.repeat(True, sum(file.rows for file in files), eager=True), folded.last_repeat_at
    for batch in _contested(rows, fold.subject or dataset.key[0]):
        if (repeats := _repeats(batch, dataset, fold, folded.last_repeat_at)).height:
            stays.scatter(repeats["_row"], False)
            last_repeat_at = max(filter(None, [last_repeat_at, repeats.select(pl.max("captured_at")).item()]))
    kept = [*(file for file in folded.files if file not in touched), *_thinned(storage, dataset, files, stays)]
    return Folded(_compacted(storage, dataset, kept), folded.repeats + len(stays) - int(stays.sum()), last_repeat_at)


def _contested(rows: pl.LazyFrame, subject: str) -> Iterator[pl.DataFrame]:
    """Batches of all the rows of the subjects that have a new capture and another."""
    new_subjects = rows.filter("_is_new").select(subject).unique().collect(engine="streaming").to_series()
    captures = rows.filter(pl.col(subject).is_in(new_subjects.implode())).group_by(subject, "captured_at", "raw_sha256")
    subjects = captures.len().group_by(subject).agg(pl.sum("len"), is_contested=pl.len() > 1)
    for batch in batches_of(subjects.filter("is_contested").collect(engine="streaming"), subject, _BATCH_ROWS):
        yield rows.filter(pl.col(subject).is_in(batch.implode())).collect(engine="streaming")


def _repeats(rows: pl.DataFrame, dataset: Dataset, fold: Fold, last_repeat_at: datetime | None) -> pl.DataFrame:
    """The `_row` and `captured_at` of each row that the fold drops."""
    apart = {f"apart_{place}": column for place, column in enumerate(fold.apart)}
    hashed = rows.select(
        "_row",
        "_is_new",
        "captured_at",
        file=pl.col("raw_sha256").cast(pl.Enum(rows["raw_sha256"].unique().sort())).to_physical(),
        key=rows.select(*dataset.key, YEAR, **apart).hash_rows(),
        value=rows.select(list(dataset.columns)).hash_rows().hash(),
    )
    copy = ("key", "captured_at", "file")
    ordered = hashed.filter(is_duplicated(hashed["key"])).sort(copy).with_columns(copy=(~continues(copy)).cum_sum())
    copies = ordered.group_by("copy", maintain_order=True).agg(
        pl.first("key", "captured_at"), pl.sum("value"), pl.col("_is_new").any()
    )
    if last_repeat_at:
        standing = pl.when(~pl.col("_is_new")).then(pl.col("key", "value")).forward_fill().name.prefix("standing_")
        contradicts = (pl.col("key") == pl.col("standing_key")) & (pl.col("value") != pl.col("standing_value"))
        if copies.with_columns(standing).filter(contradicts, pl.col("captured_at") <= last_repeat_at).height:
            raise LateCapture
    repeats = continues(["key", "value"])
    dropped = copies.filter(repeats & repeats.shift(-1, fill_value=False) if fold.keeps_last else repeats)
    return ordered.join(dropped, on="copy", how="semi").select("_row", "captured_at")


def _thinned(storage: Storage, dataset: Dataset, files: list[ParsedFile], stays: pl.Series) -> Iterator[ParsedFile]:
    for file in files:
        own, stays = stays[: file.rows], stays[file.rows :]
        if own.all():
            yield file
        elif own.any():
            yield write_parsed(storage, dataset, storage.scan([file.key]).collect().filter(own))


def _compacted(storage: Storage, dataset: Dataset, files: list[ParsedFile]) -> list[ParsedFile]:
    """The same rows in fewer files, since each day adds a small one."""
    small = [file for file in files if file.rows < _SMALL_FILE_ROWS][: 2 * _MOST_SMALL_FILES]
    if len(small) <= _MOST_SMALL_FILES:
        return files
    require_sound(storage, keys := [file.key for file in small])
    merged = write_parsed(storage, dataset, storage.scan(keys).collect())
    return _compacted(storage, dataset, [*(file for file in files if file not in small), merged])
