"""What Dagster is told of a tiny home, and what the sensor makes of it."""

import shutil
from datetime import date

import dagster as dg
import pytest
import yaml

from pitdb.engine.workspace import Workspace
from pitdb.orchestration import liveness
from pitdb.orchestration.build_job import build_job
from pitdb.orchestration.build_sensor import stale_partitions
from pitdb.orchestration.check_events import standing_failures
from pitdb.orchestration.definitions import definitions
from pitdb.orchestration.instance import instance_folder, open_instance
from pitdb.orchestration.jobs import build_resources
from pitdb.orchestration.runner import build
from pitdb.orchestration.table_assets import step_assets
from pitdb.research.panel.factor_panel import factor_panel
from pitdb.settings import Settings
from pitdb.store.home import Home
from pitdb_tests import tiny

PANEL = dg.AssetKey(["research", "factor_panel"])


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("status") / "home")
    tiny.adopt(home, "ABC.csv", tiny.daily_csv(date(2020, 10, 1), date(2021, 6, 30)), symbol="ABC")
    home.save_settings(Settings(factor_modules=("mine.py",)))
    write_factor(home, "pl.col('close') * 2")
    build(home)
    return home.path


@pytest.fixture
def home(built, tmp_path):
    return Home(shutil.copytree(built, tmp_path / "home"))


@pytest.fixture
def instance(home):
    with open_instance(home) as instance:
        yield instance


def write_factor(home, expression):
    factor = f"pitdb.Factor('mine', {expression}, 'Mine.')"
    (home.path / "mine.py").write_text(f"import polars as pl\nimport pitdb\nFACTORS = [{factor}]\n")


def materialize_panel(home, instance, year):
    resources = {"workspace": Workspace(home)}
    assets = [step_assets(factor_panel)]
    return dg.materialize(assets, instance=instance, resources=resources, partition_key=year, raise_on_error=False)


def tick(home, instance):
    return stale_partitions(dg.build_sensor_context(instance=instance, resources={"home": home}))


def test_a_healthy_home_has_a_preview_of_each_year_with_data_and_no_other_year(home, instance):
    assert instance.get_dynamic_partitions("factor_panel_years") == ["2020", "2021"]
    events = [record.asset_materialization for record in instance.fetch_materializations(PANEL, limit=9).records]
    assert sorted(event.partition for event in events) == ["2020", "2021"]
    assert all(f"| {event.partition}-" in event.metadata["preview"].value for event in events)
    spec = next(spec for spec in definitions(home).resolve_all_asset_specs() if spec.key == PANEL)
    assert "mine" in [column.name for column in spec.metadata["dagster/column_schema"].columns]
    assert spec.code_version == events[0].tags["dagster/code_version"]
    assert "is up to date" in tick(home, instance).skip_message


def test_a_failed_proof_stands_until_its_year_is_proven_again(home, instance):
    write_factor(home, "pl.col('close') / pl.col('close').mean()")
    assert not materialize_panel(home, instance, "2021").success
    instance.add_dynamic_partitions("factor_panel_years", ["1975"])
    assert materialize_panel(home, instance, "1975").success
    assert [check.name for check in standing_failures(instance, factor_panel)] == ["replay_proof"]

    write_factor(home, "pl.col('close') * 2")
    assert Workspace(home).stale() == {}
    config = tick(home, instance).run_config
    assert config == {"ops": {"factor_panel": {"config": {"again": [2021]}}}}
    build_job.execute_in_process(config, instance, resources=build_resources(home), op_selection=["factor_panel"])
    assert standing_failures(instance, factor_panel) == {}


def test_the_sensor_says_which_run_it_waits_for_and_resumes_one_that_was_killed(home, instance, monkeypatch):
    monkeypatch.setattr(liveness, "_SECONDS_TO_REPORT_THE_END", 0)
    tiny.adopt(home, "XYZ.csv", tiny.daily_csv(), symbol="XYZ")
    request = tick(home, instance)
    run = instance.create_run_for_job(build_job, status=dg.DagsterRunStatus.STARTED, tags=request.tags)
    with liveness.alive(home, run.run_id):
        assert tick(home, instance).skip_message == f"Waiting for run {run.run_id[:8]} (build), which is started."
    assert tick(home, instance).job_name == "parse"
    assert instance.get_run_by_id(run.run_id).status == dg.DagsterRunStatus.FAILURE


def test_an_instances_settings_gain_what_they_lack_and_keep_the_users_own(tmp_path):
    (tmp_path / "dagster").mkdir()
    (tmp_path / "dagster/dagster.yaml").write_text("nux:\n  enabled: true\n")
    settings = yaml.safe_load((instance_folder(Home(tmp_path)) / "dagster.yaml").read_text())
    assert (settings["nux"], settings["python_logs"]) == ({"enabled": True}, {"python_log_level": "WARNING"})
