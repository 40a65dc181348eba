"""Code and data versions, as the event tags from which Dagster works out what is unsynced.

Dagster writes them itself only for a run of assets. The jobs that build incrementally are made of ops.
"""

from collections.abc import Collection, Iterable

import dagster as dg

from pitdb.store.parts import digest

DATA_VERSION = "dagster/data_version"
_CODE_VERSION = "dagster/code_version"
_INPUT_VERSION = "dagster/input_data_version"
_INPUT_EVENT = "dagster/input_event_pointer"
_AFTER_EVERY_EVENT = str(2**31 - 1)


def data_version(checksums: object) -> str:
    return digest(checksums)[:16]


def latest_events(instance: dg.DagsterInstance, keys: Iterable[dg.AssetKey]) -> dict[dg.AssetKey, dg.EventLogRecord]:
    """The last materialization of each asset that has one."""
    entries = (record.asset_entry for record in instance.get_asset_records(list(keys)))
    return {entry.asset_key: event for entry in entries if (event := entry.last_materialization_record)}


def tags_of(event: dg.EventLogRecord | None) -> dict[str, str]:
    return dict(event.asset_materialization.tags or {}) if event and event.asset_materialization else {}


def provenance(instance: dg.DagsterInstance, code_version: str, inputs: Collection[dg.AssetKey]) -> dict[str, str]:
    """The tags that say which code made an asset, and from which version of each input."""
    events, tags = latest_events(instance, inputs) if inputs else {}, {_CODE_VERSION: code_version}
    for key in inputs:
        tags[_tag(_INPUT_VERSION, key)] = tags_of(events.get(key)).get(DATA_VERSION, "INITIAL")
        tags[_tag(_INPUT_EVENT, key)] = str(events[key].storage_id) if key in events else "NULL"
    return tags


def ignoring_new_partitions(inputs: Iterable[dg.AssetKey]) -> dict[str, str]:
    """Tags for a year, which reads few of an input's partitions. Dagster would call it unsynced when any changed."""
    return {_tag(_INPUT_EVENT, key): _AFTER_EVERY_EVENT for key in inputs}


def is_unsynced(event: dg.EventLogRecord, inputs: Iterable[dg.EventLogRecord]) -> bool:
    """Whether one of the inputs' last materializations is news to this one."""
    seen = tags_of(event)
    for latest in inputs:
        assert latest.asset_key
        if latest.partition_key and latest.storage_id > event.storage_id:
            return True
        version = tags_of(latest).get(DATA_VERSION, "INITIAL")
        if not latest.partition_key and seen.get(_tag(_INPUT_VERSION, latest.asset_key)) != version:
            return True
    return False


def _tag(prefix: str, key: dg.AssetKey) -> str:
    return f"{prefix}/{key.to_user_string()}"
