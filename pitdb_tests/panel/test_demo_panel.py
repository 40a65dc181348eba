import subprocess
import sys
from pathlib import Path

import polars as pl

from pitdb.demo.truth.world import PLANTED

WITHOUT_PITDB = """
import sys
sys.modules["pitdb"] = None
import duckdb, pandas, polars
folder = sys.argv[1]
frames = [pandas.read_parquet(folder), polars.read_parquet(folder), duckdb.sql(f"from '{folder}/*.parquet'").df()]
print(*{frame.shape for frame in frames})
"""


def test_the_planted_premium_is_recovered(demo):
    """Fama and MacBeth's regression, of next month's return on the factor."""
    rows = demo.history("factor_panel").drop_nulls(["gp_at", "fwd_ret_1m"])
    score = pl.col("gp_at") / PLANTED.gp_at_deviation
    slopes = rows.group_by("month_end").agg(slope=pl.cov(score, "fwd_ret_1m") / score.var()).collect()["slope"]
    error = slopes.std() / slopes.len() ** 0.5
    assert slopes.mean() > 2 * error
    assert abs(slopes.mean() - PLANTED.premium) < 2 * error


def test_the_panel_opens_where_pitdb_is_not_installed(demo, tmp_path):
    (folder,) = {Path(each).parent for each in demo.files("factor_panel")}
    done = subprocess.run([sys.executable, "-c", WITHOUT_PITDB, folder], capture_output=True, text=True, cwd=tmp_path)
    assert done.stdout.strip() == str(demo.history("factor_panel").collect().shape), done.stderr
