import re
from pathlib import Path

import pytest


def test_every_file_with_tests_is_collected(request):
    options = request.config.option
    if request.config.args_source is not pytest.Config.ArgsSource.TESTPATHS or options.keyword or options.lf:
        pytest.skip("only a part of the suite was asked for")
    files = Path(__file__).parent.rglob("*.py")
    with_tests = {file for file in files if re.search(r"^def test_", file.read_text("utf-8"), re.MULTILINE)}
    assert with_tests - {item.path for item in request.session.items} == set()
