import pytest

from pitdb import code_version as module

RULE = '"""A rule."""\nfrom pitdb.limit import LIMIT\n\ndef rule():\n    """Says yes."""\n    return LIMIT  # Why.\n'


@pytest.fixture
def version_of(tmp_path, monkeypatch):
    def version(rule=RULE, limit="LIMIT = 1"):
        (tmp_path / "pitdb").mkdir(exist_ok=True)
        (tmp_path / "pitdb/rule.py").write_text(rule)
        (tmp_path / "pitdb/limit.py").write_text(limit)
        return module.code_version.__wrapped__("pitdb.rule")

    monkeypatch.setattr(module, "_ROOT", tmp_path)
    monkeypatch.setattr(module, "_meaning", module._meaning.__wrapped__)
    monkeypatch.setattr(module, "_path_of", module._path_of.__wrapped__)
    return version


def test_words_and_layout_are_no_new_version(version_of):
    reworded = RULE.replace("Says yes", "Agrees").replace("Why", "The reason").replace("A rule", "\n\nThe rule")
    assert version_of(reworded, 'LIMIT = (\n1\n)\n"""The most."""') == version_of()


def test_other_code_in_an_import_and_another_library_are(version_of, monkeypatch):
    before = version_of()
    assert version_of(limit="LIMIT = 2") != before
    monkeypatch.setattr(module, "_library_versions", lambda: ["a later calendar"])
    assert version_of() != before
