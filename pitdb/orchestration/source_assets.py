"""A raw and a parsed asset for each provider. A Materialize parses all of the provider's files again."""

from collections.abc import Iterable, Iterator
from typing import Any

import dagster as dg

from pitdb.engine.workspace import Workspace
from pitdb.ingest.cache import ParsedSource, parser_version
from pitdb.orchestration.partitions import days_of, list_days
from pitdb.orchestration.resources import explained
from pitdb.orchestration.versions import DATA_VERSION, data_version, latest_events, provenance, tags_of
from pitdb.sources.endpoint import Provider
from pitdb.store.archive import Archive, Segment


def raw_key(source: str) -> dg.AssetKey:
    return dg.AssetKey(["raw", source])


def parsed_key(source: str) -> dg.AssetKey:
    return dg.AssetKey(["parsed", source])


def source_assets(provider: Provider) -> Iterable[dg.AssetsDefinition]:
    source = provider.name

    @dg.asset(
        key=raw_key(source),
        description=f"Raw files of {provider.title}, as received: compressed, checksummed and never overwritten.",
        group_name="raw",
        kinds={"raw", "file"},
        partitions_def=days_of(source),
        backfill_policy=dg.BackfillPolicy.single_run(),
    )
    def raw(context: dg.AssetExecutionContext, workspace: dg.ResourceParam[Workspace]) -> dg.MaterializeResult[None]:
        with explained():
            for day in context.partition_keys:
                context.add_asset_metadata(_raw_metadata(workspace, source, day), partition_key=day)
        return dg.MaterializeResult(data_version=dg.DataVersion(data_version(_segments(workspace, source))))

    @dg.asset(
        key=parsed_key(source),
        deps=[raw],
        description=f"Parsed rows of {provider.title}: typed, under the source's own keys.",
        group_name="parsed",
        kinds={"parsed", "polars"},
        code_version=parser_version(source),
        partitions_def=days_of(source),
        backfill_policy=dg.BackfillPolicy.single_run(),
    )
    def parsed(workspace: dg.ResourceParam[Workspace]) -> dg.MaterializeResult[None]:
        with explained():
            cached = workspace.parse(source, afresh=True)
        return dg.MaterializeResult(metadata=_parsed_metadata(cached), data_version=dg.DataVersion(_version(cached)))

    return raw, parsed


def parse_new_files(
    instance: dg.DagsterInstance, workspace: Workspace, source: str
) -> Iterator[dg.AssetMaterialization]:
    """Events for the days whose files had not been parsed, and now are."""
    if not (days := sorted({segment.day for segment in workspace.parsed.unparsed if segment.source == source})):
        return
    list_days(instance, workspace, source)
    raw, version = raw_key(source), data_version(_segments(workspace, source))
    with explained():
        if tags_of(latest_events(instance, [raw]).get(raw)).get(DATA_VERSION) != version:
            for day in days:
                metadata = _raw_metadata(workspace, source, day)
                yield dg.AssetMaterialization(raw, partition=day, metadata=metadata, tags={DATA_VERSION: version})
        cached = workspace.parse(source)
    tags = provenance(instance, cached.version, [raw]) | {DATA_VERSION: _version(cached)}
    for day in days:
        yield dg.AssetMaterialization(parsed_key(source), partition=day, metadata=_parsed_metadata(cached), tags=tags)


def _segments(workspace: Workspace, source: str) -> list[Segment]:
    return [segment for segment in workspace.segments if segment.source == source]


def _version(cached: ParsedSource) -> str:
    return data_version([cached.version, cached.segments])


def _raw_metadata(workspace: Workspace, source: str, day: str) -> dict[str, Any]:
    archive, segments = Archive(workspace.storage), _segments(workspace, source)
    sizes = [entry.size for segment in segments if segment.day == day for entry in archive.entries(segment)]
    return {"files": len(sizes), "bytes": sum(sizes)}


def _parsed_metadata(cached: ParsedSource) -> dict[str, Any]:
    return {
        "rows of all days": {name: sum(file.rows for file in folded.files) for name, folded in cached.datasets.items()},
        "repeats dropped": sum(folded.repeats for folded in cached.datasets.values()),
        "unreadable files": [f"{file.name}: {file.cause}" for file in cached.failures],
    }
