"""Raw and parsed assets go by ingestion day, and the large tables by year.

An asset has only the partitions that have data, so that Dagster calls none missing that could not be there.
"""

from collections.abc import Iterable
from itertools import takewhile

import dagster as dg

from pitdb.contract.step import Step
from pitdb.engine.workspace import Workspace


def days_of(source: str) -> dg.DynamicPartitionsDefinition:
    return dg.DynamicPartitionsDefinition(name=f"{source}_days")


def years_of(step: Step) -> dg.DynamicPartitionsDefinition:
    return dg.DynamicPartitionsDefinition(name=f"{step.name}_years")


def list_days(instance: dg.DagsterInstance, workspace: Workspace, source: str) -> None:
    _list(instance, days_of(source), {segment.day for segment in workspace.segments if segment.source == source})


def list_years(instance: dg.DagsterInstance, workspace: Workspace, step: Step) -> None:
    if step.is_partitioned:
        _list(instance, years_of(step), map(str, years_with_data(workspace, step)))


def years_with_data(workspace: Workspace, step: Step) -> set[int]:
    if step.yearly:
        return set(workspace.years(step))
    return {part.year for table in step.tables for part in workspace.dev.parts(table)}


def _list(instance: dg.DagsterInstance, partitions: dg.DynamicPartitionsDefinition, keys: Iterable[str]) -> None:
    """Dagster orders partitions as they were added, so those after a newcomer are added again. Their events stay."""
    name, wanted = str(partitions.name), sorted(keys)
    listed = instance.get_dynamic_partitions(name)
    in_place = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(listed, wanted, strict=False))))
    for key in listed[in_place:]:
        instance.delete_dynamic_partition(name, key)
    if wanted[in_place:]:
        instance.add_dynamic_partitions(name, wanted[in_place:])
