"""The job that forgets the parse cache and the dev build, and makes everything again from `raw/`."""

from collections.abc import Iterator

import dagster as dg
import msgspec

from pitdb.engine.reset import forget_build
from pitdb.engine.workspace import Workspace
from pitdb.errors import PitdbError
from pitdb.orchestration.build_job import AFTER, build_every_step, parse_every_source
from pitdb.orchestration.execution import executor_for_building
from pitdb.orchestration.release_asset import RELEASED_KEYS, PromotionConfig, release, run_gates_and_promote
from pitdb.orchestration.resources import explained
from pitdb.orchestration.versions import DATA_VERSION, provenance
from pitdb.release.integrity import require_sound_archive
from pitdb.release.postgres_sync import serve
from pitdb.release.reproduction import restore
from pitdb.store.releases import Releases
from pitdb.store.verify import verify_parts


@dg.op(out=dg.Out(dg.Nothing))
def forget(workspace: dg.ResourceParam[Workspace]) -> None:
    """Deletes the parse cache and the dev build, if the archive can replace them."""
    with explained():
        require_sound_archive(workspace.storage)
        if not workspace.segments:
            raise PitdbError("There are no raw files to rebuild from.")
        forget_build(workspace.home)


@dg.op(ins=AFTER, out=dg.Out(dg.Nothing))
def restore_release(context: dg.OpExecutionContext, workspace: dg.ResourceParam[Workspace]) -> None:
    """Replaces the current release's damaged files, or writes the release off if the build has no such files."""
    storage, releases = workspace.storage, Releases(workspace.storage)
    with explained():
        if (pointer := releases.pointer()) is None:
            return
        current = releases.get()
        restored = restore(storage, current.parts, workspace)
        if is_damaged := bool(verify_parts(storage, current.parts).damaged):
            releases.point_to(msgspec.structs.replace(pointer, withdrawn=None, written_off=True))
    context.add_output_metadata({"restored": restored, "written off": is_damaged})


@dg.op(ins=AFTER, out=dg.Out(dg.Nothing))
def promote_rebuild(
    context: dg.OpExecutionContext, config: PromotionConfig, workspace: dg.ResourceParam[Workspace]
) -> Iterator[object]:
    """Promotes the build unless every checksum matches, and copies the release to PostgreSQL afresh."""
    metadata = run_gates_and_promote(workspace.home, config)
    with explained():
        serve(workspace.home, Releases(workspace.storage).get(), afresh=True)
    tags = provenance(context.instance, context.run_id, RELEASED_KEYS) | {DATA_VERSION: metadata["checksum"]}
    yield dg.AssetMaterialization(release.key, metadata["outcome"], metadata, tags=tags)
    yield dg.Output(None)


@dg.job(
    name="rebuild",
    description="Makes every table again from raw/, and ends in a release or in every checksum matching.",
    executor_def=executor_for_building(),
)
def rebuild_job() -> None:
    promote_rebuild(after=restore_release(after=build_every_step(parse_every_source([forget()]))))
