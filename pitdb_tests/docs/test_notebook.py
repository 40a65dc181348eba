import re

import nbclient
import nbformat

from pitdb_tests.support import ROOT


def test_the_tour_draws_its_plots_and_the_naive_join_flatters(demo_home, monkeypatch):
    monkeypatch.setenv("PITDB_HOME", str(demo_home))
    notebook = nbclient.execute(nbformat.read(ROOT / "notebooks" / "tour.ipynb", as_version=4))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum("image/png" in output.get("data", ()) for output in outputs) == 4
    assert [output.text for output in outputs if output.get("name") == "stderr" and "Warning" in output.text] == []
    naive, honest = map(float, re.findall(r"(-?[\d.]+)%", outputs[-1].text))
    assert naive > honest + 1
