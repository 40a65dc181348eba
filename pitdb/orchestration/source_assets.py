"""A raw and a parsed asset for each provider."""

from collections.abc import Iterable

import dagster as dg

from pitdb.engine.workspace import Workspace
from pitdb.ingest.parse import parse_source
from pitdb.orchestration.partitions import DAYS
from pitdb.orchestration.resources import explained
from pitdb.sources.endpoint import Provider
from pitdb.store.archive import Archive, Segment


def raw_key(source: str) -> dg.AssetKey:
    return dg.AssetKey(["raw", source])


def parsed_key(source: str) -> dg.AssetKey:
    return dg.AssetKey(["parsed", source])


def source_assets(provider: Provider) -> Iterable[dg.AssetsDefinition]:
    def segments(context: dg.AssetExecutionContext, workspace: Workspace) -> list[Segment]:
        days = set(context.partition_keys)
        return [each for each in workspace.segments if each.source == provider.name and each.day in days]

    @dg.asset(
        key=raw_key(provider.name),
        description=f"Bodies from {provider.title} as received: compressed, checksummed and never overwritten.",
        group_name="raw",
        partitions_def=DAYS,
        backfill_policy=dg.BackfillPolicy.single_run(),
    )
    def raw(context: dg.AssetExecutionContext, workspace: dg.ResourceParam[Workspace]) -> dg.MaterializeResult[None]:
        archive = Archive(workspace.storage)
        with explained():
            sizes = [entry.size for segment in segments(context, workspace) for entry in archive.entries(segment)]
        return dg.MaterializeResult(metadata={"files": len(sizes), "bytes": sum(sizes)})

    @dg.asset(
        key=parsed_key(provider.name),
        deps=[raw],
        description=f"The rows of {provider.title}, typed, under the source's own keys.",
        group_name="parsed",
        kinds={"polars"},
        partitions_def=DAYS,
        backfill_policy=dg.BackfillPolicy.single_run(),
    )
    def parsed(context: dg.AssetExecutionContext, workspace: dg.ResourceParam[Workspace]) -> dg.MaterializeResult[None]:
        with explained():
            cached = parse_source(workspace.home, provider.name)
        return dg.MaterializeResult(
            metadata={
                "rows": {name: sum(file.rows for file in folded.files) for name, folded in cached.datasets.items()},
                "repeats dropped": sum(folded.repeats for folded in cached.datasets.values()),
                "unreadable files": [f"{file.name}: {file.cause}" for file in cached.failures],
            }
        )

    return raw, parsed
