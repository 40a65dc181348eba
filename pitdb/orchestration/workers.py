"""Parsing and building on Celery workers, which share only PostgreSQL, Redis and the bucket.

The run holds the build lock. A worker holds a lock for its step, which dies with it: that is how the run learns
that a step was lost, however long steps take. Steps can be repeated safely, since files are named by content.
"""

import logging
import os
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import dagster as dg
from celery import Celery, Task
from dagster._core.definitions.reconstruct import ReconstructableJob, ReconstructableRepository
from dagster._core.execution.retries import RetryMode
from dagster_celery.core_execution_loop import core_celery_execution_loop
from dagster_celery.executor import CeleryExecutor, _submit_task
from dagster_celery.make_app import make_app
from dagster_celery.tasks import create_task
from dagster_shared.error import SerializableErrorInfo
from kombu.exceptions import ChannelError

from pitdb.errors import PitdbError, UsageError
from pitdb.orchestration.execution import BROKER_VARIABLE, WORKER_VARIABLE
from pitdb.orchestration.instance import instance_folder
from pitdb.orchestration.liveness import alive
from pitdb.progress import progress
from pitdb.store.home import HOME_VARIABLE, POSTGRES_VARIABLE, Home
from pitdb.store.postgres.server import Server

_QUEUE = "dagster"
_SECONDS_UNTIL_LOST = 5
_MOST_ATTEMPTS = 3

# dagster-celery declares its task anew for every step that it sends.
warnings.filterwarnings("ignore", message="Task name .* is already registered")


class _OnWorkers(CeleryExecutor):
    def __init__(self, home: Home) -> None:
        broker = os.environ.get(BROKER_VARIABLE, "")
        if not (broker.startswith(("redis://", "rediss://")) and home.postgres and home.settings.storage):
            raise UsageError(
                f"Workers need a redis:// URL in {BROKER_VARIABLE}, {POSTGRES_VARIABLE}, and `storage` in the settings."
            )
        # A worker takes a step only when it is free, so every step is either queued or locked.
        settings = {"worker_disable_prefetch": True, "worker_redirect_stdouts": False}
        super().__init__(RetryMode.DISABLED, broker, broker, config_source=settings)  # type: ignore[no-untyped-call]
        self.home, self.postgres = home, home.postgres

    def execute(self, plan_context: Any, execution_plan: Any) -> Iterator[dg.DagsterEvent]:
        with alive(self.home, plan_context.run_id), self.home.build_lock():
            yield from core_celery_execution_loop(plan_context, execution_plan, self._submit)  # type: ignore[no-untyped-call]

    def _submit(self, app: Celery, context: Any, step: Any, *placing: Any) -> "_Submitted":
        progress.info("Sending %s to the workers", step.key)
        return _Submitted(app, self.postgres, step.key, partial(_submit_task, app, context, step, *placing))


class _Submitted:
    """A step's result, as Dagster's loop expects it. Asking whether it is ready sends a lost step again."""

    def __init__(self, app: Celery, postgres: Server, step: str, submit: Callable[[], Any]) -> None:
        self._app, self._postgres, self._step, self._submit = app, postgres, step, submit
        self._attempts = 0
        self._send()

    def ready(self) -> bool:
        if self._result.ready():
            return True
        if self._postgres.is_locked(_lock_of(self._step)) or _has_queued_steps(self._app):
            self._seen_at = time.monotonic()
        elif time.monotonic() - self._seen_at > _SECONDS_UNTIL_LOST:
            if self._attempts == _MOST_ATTEMPTS:
                raise PitdbError(f"{self._attempts} workers died in {self._step}. They may need more memory.")
            progress.warning("The worker of %s died. Sending the step again.", self._step)
            self._send()
        return False

    def get(self) -> Any:
        return self._result.get()

    def revoke(self) -> None:
        self._result.revoke()

    def _send(self) -> None:
        self._result, self._seen_at = self._submit(), time.monotonic()
        self._attempts += 1


EXECUTOR = dg.ExecutorDefinition("celery", executor_creation_fn=lambda _: _OnWorkers(Home()))
"""It has no settings, because Dagster stores those and the broker's URL may hold a password."""


def run_on_workers(
    home: Home, instance: dg.DagsterInstance, job_name: str, ops: list[str], run_config: dict[str, Any]
) -> Sequence[dg.DagsterEvent]:
    """The run's events. Each worker loads the definitions anew, for a home of its own that names the same bucket."""
    _OnWorkers(home)  # Refuses an incomplete set-up before a run is recorded.
    os.environ[HOME_VARIABLE] = str(home.path)
    job = ReconstructableJob(ReconstructableRepository.for_module("pitdb.definitions", "defs"), job_name)
    result = dg.execute_job(job.get_subset(op_selection=ops), instance, run_config)
    for failure in (event.step_failure_data for event in result.get_step_failure_events()):
        cause = failure.user_failure_data.description if failure.user_failure_data else None
        raise PitdbError(cause or f"A worker failed: {_root_cause(failure.error)}")
    if not result.success:
        raise PitdbError(
            f"The {job_name} job failed: {_root_cause(result.get_run_failure_event().job_failure_data.error)}"
        )
    return result.all_events


def _root_cause(error: SerializableErrorInfo | None) -> str:
    while error and error.cause:
        error = error.cause
    return error.message.strip() if error else "see `pitdb ui`"


def work(home: Home) -> None:
    """Takes one step at a time until it is stopped."""
    setup = _OnWorkers(home)
    os.environ.update({HOME_VARIABLE: str(home.path), WORKER_VARIABLE: "true"})
    instance_folder(home)
    progress.setLevel(logging.INFO)
    progress.addHandler(logging.StreamHandler())  # Dagster keeps each step's standard error in the bucket.

    class Locking(Task):  # type: ignore[misc]
        def __call__(self, **arguments: Any) -> Any:
            [step] = arguments["execute_step_args_packed"]["step_keys_to_execute"]
            with setup.postgres.lock(_lock_of(step), waiting=f"Waiting for another worker to leave {step}"):
                print(f"Taking {step}", flush=True)
                return self.run(**arguments)

    app = make_app(setup.app_args())  # type: ignore[no-untyped-call]
    create_task(app, base=Locking)  # type: ignore[no-untyped-call]
    # Without a pool of forks, which Polars does not survive. It uses every core by itself.
    alone = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", f"--hostname=pitdb-{os.getpid()}@%h", *alone])


def _lock_of(step: str) -> str:
    return f"step {step}"


def _has_queued_steps(app: Celery) -> bool:
    with app.pool.acquire(block=True) as connection:
        try:
            return bool(connection.default_channel.queue_declare(_QUEUE, passive=True).message_count)
        except ChannelError:  # In Redis an empty queue does not exist.
            return False
