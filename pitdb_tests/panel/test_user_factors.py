import re
from datetime import date

import dagster as dg
import pytest

import pitdb
from pitdb.engine.workspace import Workspace
from pitdb.orchestration.table_assets import step_assets
from pitdb.release.promotion import promote
from pitdb.research.panel.factor_panel import factor_panel
from pitdb.store.home import Home
from pitdb_tests import support, tiny
from pitdb_tests.panel import world

HEADER = "import polars as pl\nfrom pitdb import Factor\n"


def with_module(home, source, name="mine.py"):
    home.path.mkdir(exist_ok=True)
    (home.path / "mine.py").write_text(HEADER + source)
    (home.path / "pitdb.toml").write_text(f'factor_modules = ["{name}"]')
    return Home(home.path)


def one(expression, name="mine"):
    return f"FACTORS = [Factor({name!r}, {expression}, 'Mine.')]"


def rebuilt(home):
    (outcome,) = world.build(home, [factor_panel], among={2020})
    assert outcome.violations == []
    workspace = Workspace(home)
    return workspace.dev.scan(factor_panel.tables[0], workspace.dev.parts(factor_panel.tables[0], [2020])).collect()


def test_a_factor_sees_the_inputs_their_past_and_the_factors_before_it(built_home, panel):
    source = """FACTORS = [
        Factor("old_beta", pl.col("beta_60m").shift(24).over("security_id"), ""),
        Factor("rank", (pl.col("old_beta") + 1 / pl.col("assets")).rank().over("month_end"), ""),
    ]"""
    rows = rebuilt(with_module(built_home, source))
    then = panel.filter(month_end=date(2018, 1, 31)).head(rows.height)
    assert rows["old_beta"].to_list() == pytest.approx(then["beta_60m"].to_list())
    assert sorted(rows["rank"]) == list(range(1, rows.height + 1))


def test_a_changed_expression_makes_the_panel_stale_and_a_comment_does_not(built_home, monkeypatch):
    monkeypatch.syspath_prepend(built_home.path)
    rebuilt(with_module(built_home, one("pl.col('cash') * 2"), name="mine"))

    def is_stale(source):
        return 2020 in Workspace(with_module(built_home, source)).stale_years(factor_panel)

    assert not is_stale(one("pl.col('cash') * 2") + "  # Twice.")
    assert is_stale(one("pl.col('cash') * 3"))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (one("pl.col('asets')"), "uses 'asets', which is no input. Did you mean 'assets'"),
        (one("pl.col('fwd_ret_1m')"), "uses 'fwd_ret_1m', which is no input"),
        (one("pl.col('currency')"), "The factor mine fails"),
        (one("pl.col('cash')", name="be_me"), "the name 'be_me' is taken"),
        (one("pl.col('cash')", name="My factor"), "cannot name a factor"),
        (one("'cash / assets'"), "needs a Polars expression"),
        (one("pl.col('cash').map_elements(abs)"), "calls a Python function"),
        ("FACTORS = 1 / 0", "mine.py, line 3: ZeroDivisionError"),
        ("FACTORS = [", "SyntaxError"),
        ("factors = []", "must have a list of pitdb.Factor named FACTORS"),
    ],
)
def test_a_faulty_module_is_explained(built_home, source, message):
    with pytest.raises(pitdb.PitdbError, match=message):
        rebuilt(with_module(built_home, source))


@pytest.mark.parametrize(("name", "message"), [("gone.py", "does not exist"), ("no_such_module", "No module named")])
def test_a_missing_module_is_explained(built_home, name, message):
    with pytest.raises(pitdb.PitdbError, match=message):
        rebuilt(with_module(built_home, "", name))


def test_a_factor_is_released_until_it_leaks(home):
    tiny.adopt(home, "ABC.csv", tiny.daily_csv(date(2021, 1, 4), date(2021, 6, 30)), symbol="ABC")
    tiny.build(home := with_module(home, one("pl.col('close') * 2")))
    release = promote(home)
    assert pitdb.connect(home.path).as_of("2021-02-01").sql("select mine / close from factor_panel").rows() == [(2.0,)]
    assert "mine" in [each.name for each in release.tables["factor_panel"].columns]
    assert re.search(r"factor_panel +3 +same", support.pitdb("prove", "--cutoffs", 3, home=home.path).stdout)

    home = with_module(home, one("pl.col('close') / pl.col('close').mean()"))
    (instance := dg.DagsterInstance.ephemeral()).add_dynamic_partitions("factor_panel_years", ["2021"])
    run = dg.materialize(
        [step_assets(factor_panel)],
        resources={"workspace": Workspace(home)},
        instance=instance,
        partition_key="2021",
        raise_on_error=False,
    )
    (failed,) = (each for each in run.get_asset_check_evaluations() if not each.passed)
    assert (failed.check_name, failed.blocking) == ("replay_proof", True)
    assert "mine of security_id=1 month_end=2021-01-31 (ABC) is" in failed.description
    with pytest.raises(pitdb.PitdbError, match="factor_panel is stale"):
        promote(home)
    assert pitdb.connect(home.path).release == release.id


def test_the_example_in_the_manual_passes_the_proof(built_home):
    example = re.search(r"```python\n(import polars.*?)```", (support.ROOT / "docs/factors.md").read_text(), re.S)[1]
    rows = rebuilt(with_module(built_home, example))
    assert rows["capex_gr1"].count() == rows["be_me_in_industry"].count() == rows.height


def test_a_factor_that_was_handed_the_future_fails_unless_it_is_allowed(built_home, panel):
    panel.select("security_id", "month_end", "fwd_ret_1m").write_parquet(built_home.path / "future.parquet")
    source = f"""
future = pl.read_parquet({str(built_home.path / "future.parquet")!r})
key = pl.format("{{}} {{}}", "security_id", "month_end")
known = key.replace_strict(future.select(key).to_series(), future["fwd_ret_1m"], default=None)
FACTORS = [Factor("oracle", known + pl.col("ret_1_0"), "", allow_high_ic=False)]
"""
    (outcome,) = world.build(with_module(built_home, source), [factor_panel], among={2019})
    assert [each.check for each in outcome.violations] == ["oracle_is_believable"]
    assert "allow_high_ic" in str(outcome.violations[0])
    (outcome,) = world.build(with_module(built_home, source.replace("False", "True")), [factor_panel], among={2019})
    assert outcome.violations == []
