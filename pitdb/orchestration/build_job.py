"""The jobs that parse and build only what changed.

They are made of ops that report on the assets, because a run of the assets themselves must name its partitions
beforehand, and counts every one of them as materialized or failed.
"""

from collections.abc import Collection, Iterator
from functools import cache

import dagster as dg

from pitdb.contract.step import Step
from pitdb.datasets.custom import CustomTable
from pitdb.engine.catalog import built_in, follows_custom_tables
from pitdb.engine.materialize import materialize
from pitdb.engine.workspace import Workspace
from pitdb.orchestration.check_events import evaluations, require_passed
from pitdb.orchestration.execution import executor_for_building
from pitdb.orchestration.partitions import list_years, years_with_data
from pitdb.orchestration.resources import explained
from pitdb.orchestration.source_assets import parse_new_files
from pitdb.orchestration.step_events import materializations
from pitdb.sources.registry import providers
from pitdb.tables.custom import custom_step

CUSTOM_OP = "custom_tables"
AFTER = {"after": dg.In(dg.Nothing)}
_AGAIN = {"again": dg.Field([int], default_value=[], description="Years to recompute although they are not stale.")}


def build_step(
    instance: dg.DagsterInstance, workspace: Workspace, step: Step, again: Collection[int] = ()
) -> Iterator[dg.AssetMaterialization | dg.AssetCheckEvaluation]:
    """The events of building the step's stale years, and those in `again`."""
    with explained():
        has_new_code = any(
            built.recipe.code_version != workspace.code_version(step) for built in workspace.dev.built(step).values()
        )
        among = {*again, *workspace.stale_years(step)} if again else None
        outcome = materialize(workspace, step, among, afresh=bool(again))
    list_years(instance, workspace, step)
    if outcome.years:
        years = set(outcome.years)
        if not step.yearly:
            years = years_with_data(workspace, step)
            if not (again or has_new_code):
                years &= set().union(*(outcome.changed_years[table.name] for table in step.tables))
        yield from materializations(instance, workspace, step, years)
    if outcome.checked_rows or again:
        yield from evaluations(instance, workspace, step, outcome)
    require_passed(outcome.violations)


def parse_op_name(source: str) -> str:
    return f"parse_{source}"


def parse_every_source(after: list[object]) -> list[object]:
    """Adds an op for each source to the job that is being defined, and returns their outputs."""
    return [_invoke(_source_op(source), after) for source in providers()]


def build_every_step(after: list[object]) -> list[object]:
    """Adds an op for each step to the job that is being defined, and returns their outputs."""
    catalog = built_in()
    done: dict[Step, object] = {}
    placers = catalog.needed_for(catalog.upstream_of(custom_step(CustomTable(CUSTOM_OP, by_stock=True))))

    def add(step: Step, *also_after: object) -> None:
        upstream = [*(done[earlier] for earlier in catalog.upstream_of(step)), *also_after]
        done[step] = _invoke(_step_op(step), upstream or after)

    for step in placers:
        add(step)
    custom = custom_tables(after=list(done.values()))
    for step in (step for step in catalog.steps if step not in placers):
        add(step, *([custom] if follows_custom_tables(step) else []))
    return list(done.values())


def op_name(workspace: Workspace, step: Step) -> str:
    return CUSTOM_OP if step in workspace.catalog.custom_steps else step.name


@dg.op(name=CUSTOM_OP, ins=AFTER, out=dg.Out(dg.Nothing), config_schema=_AGAIN)
def custom_tables(context: dg.OpExecutionContext, workspace: dg.ResourceParam[Workspace]) -> Iterator[object]:
    """Builds the user's own tables. They share an op, so that a running Dagster builds a new one without a reload."""
    for step in workspace.catalog.custom_steps:
        yield from build_step(context.instance, workspace, step, context.op_config["again"])
    yield dg.Output(None)


def _invoke(op: dg.OpDefinition, after: list[object]) -> object:
    return op(after=after) if after else op()


@cache
def _source_op(source: str) -> dg.OpDefinition:
    @dg.op(name=parse_op_name(source), ins=AFTER, out=dg.Out(dg.Nothing))
    def parse(context: dg.OpExecutionContext, workspace: dg.ResourceParam[Workspace]) -> Iterator[object]:
        yield from parse_new_files(context.instance, workspace, source)
        yield dg.Output(None)

    return parse


@cache
def _step_op(step: Step) -> dg.OpDefinition:
    @dg.op(name=step.name, ins=AFTER, out=dg.Out(dg.Nothing), config_schema=_AGAIN)
    def build(context: dg.OpExecutionContext, workspace: dg.ResourceParam[Workspace]) -> Iterator[object]:
        yield from build_step(context.instance, workspace, step, context.op_config["again"])
        yield dg.Output(None)

    return build


@dg.job(name="parse", description="Parses the raw files that are new.", executor_def=executor_for_building())
def parse_job() -> None:
    parse_every_source([])


@dg.job(
    name="build", description="Builds and checks what changed of every table.", executor_def=executor_for_building()
)
def build_job() -> None:
    build_every_step([])
