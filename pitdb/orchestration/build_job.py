"""The job that builds only what changed.

It is made of ops that report on the table assets, because a run of the assets themselves must name its partitions
beforehand, and counts every one of them as materialized or failed.
"""

from collections.abc import Iterator

import dagster as dg

from pitdb.contract.step import Step
from pitdb.engine import catalog
from pitdb.engine.materialize import materialize
from pitdb.engine.workspace import Workspace
from pitdb.orchestration.execution import executor_for_building
from pitdb.orchestration.resources import explained
from pitdb.orchestration.step_events import check_results, materializations, require_passed


def _step_op(step: Step) -> dg.OpDefinition:
    @dg.op(name=step.name, ins={"after": dg.In(dg.Nothing)}, out=dg.Out(dg.Nothing))
    def build_step(context: dg.OpExecutionContext, workspace: dg.ResourceParam[Workspace]) -> Iterator[object]:
        with explained():
            outcome = materialize(workspace, step)
        yield from materializations(workspace, step, outcome)
        for result in check_results(step, outcome):
            assert result.asset_key and result.check_name
            named = (result.asset_key, result.check_name, result.passed, result.metadata)
            yield dg.AssetCheckEvaluation(*named, description=result.description)
        require_passed(outcome.violations)
        yield dg.Output(None)

    return build_step


@dg.job(
    name="build", description="Builds and checks what changed of every table.", executor_def=executor_for_building()
)
def build_job() -> None:
    done: dict[Step, object] = {}
    for step in catalog.steps():
        after = [done[upstream] for upstream in catalog.upstream_of(step)]
        done[step] = _step_op(step)(after=after) if after else _step_op(step)()
