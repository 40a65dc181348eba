"""The job that imports dropped files, and the sensor that starts it."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import dagster as dg

from pitdb.engine.workspace import Workspace
from pitdb.ingest.inbox import INBOX, import_inbox, waiting_in_inbox
from pitdb.orchestration.liveness import RESUMED_IF_KILLED
from pitdb.orchestration.resources import explained
from pitdb.orchestration.source_assets import parse_new_files
from pitdb.store.extras import needing
from pitdb.store.home import Home
from pitdb.store.parts import digest

if TYPE_CHECKING:
    from pitdb.orchestration.bucket_inbox import BucketInbox


@dg.op(out=dg.Out(dg.Nothing))
def archive_inbox(context: dg.OpExecutionContext, home: dg.ResourceParam[Home]) -> Iterator[object]:
    events: list[dg.AssetMaterialization] = []

    def parse(home: Home, source: str) -> None:
        events.extend(parse_new_files(context.instance, Workspace(home), source))

    with explained():
        imports = [import_inbox(home, parse)]
        imports += [bucket.import_waiting(parse)] if (bucket := _bucket_inbox(home)) else []
    yield from events
    if refused := [f"Not loaded: {Path(name).name}: {cause}" for done in imports for name, cause in done.refused]:
        raise dg.Failure("\n".join([*refused, "These files are in inbox-refused/, each beside its reason."]))
    counts = {"new files": sum(done.new for done in imports), "archived before": sum(done.known for done in imports)}
    yield dg.Output(None, metadata=counts)


@dg.job(name="import_inbox", description="Archives and parses the files in the inbox.", run_tags=RESUMED_IF_KILLED)
def inbox_job() -> None:
    archive_inbox()


@dg.sensor(job=inbox_job, minimum_interval_seconds=30, default_status=dg.DefaultSensorStatus.RUNNING)
def inbox(home: dg.ResourceParam[Home]) -> dg.RunRequest | dg.SkipReason:
    """Imports the files that are dropped into the home's inbox folder, or under its bucket's."""
    if home.settings.simulated:
        return dg.SkipReason("Real files must not join the simulated market.")
    (home.path / INBOX).mkdir(parents=True, exist_ok=True)
    places, dropped_at = [str(home.path / INBOX)], {path: path.stat().st_ctime for path in waiting_in_inbox(home)}
    if bucket := _bucket_inbox(home):
        places.append(home.storage.locate(f"{INBOX}/"))
        dropped_at |= bucket.waiting()
    if not dropped_at:
        return dg.SkipReason(f"No file has settled in {' or '.join(places)}.")
    return dg.RunRequest(f"inbox-{digest([(str(path), moment) for path, moment in dropped_at.items()])}")


def _bucket_inbox(home: Home) -> "BucketInbox | None":
    if not home.settings.storage:
        return None
    with needing("team", "An inbox in a bucket"):
        from pitdb.orchestration.bucket_inbox import BucketInbox
    return BucketInbox(home)
