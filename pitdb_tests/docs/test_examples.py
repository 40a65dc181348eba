"""The manual's examples run, on the corpus, and print what the manual shows."""

import doctest
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from pitdb.cli.app import application
from pitdb.settings import read_settings
from pitdb_tests.docs.manual import blocks, pages_with

ONLY_READS = ("sql", "company", "explain", "audit", "export", "status", "verify")


def on_pages_with(*languages):
    return pytest.mark.parametrize("page", pages_with(*languages), ids=lambda page: page.name)


@pytest.fixture
def as_a_user(full_home, tmp_path, monkeypatch):
    monkeypatch.setenv("PITDB_HOME", str(full_home))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)


def commands_in(script):
    """The words of each `pitdb` command. One may go on over several lines, inside quotes."""
    found = re.findall(r"""^(?:\$ )?pitdb ((?:"[^"]*"|[^"\n])*)""", script, re.MULTILINE)
    return [shlex.split(each, comments=True) for each in found]


def transcript(page):
    """Each command of the page's `console` blocks, with what the page says it prints."""
    steps = r"""^\$ ((?:"[^"]*"|[^"\n])*)\n(.*?)(?=^\$ |\Z)"""
    return [step for code in blocks(page, "console") for step in re.findall(steps, code, re.MULTILINE | re.DOTALL)]


@on_pages_with("python", "pycon")
def test_python_examples(page, as_a_user):
    names = {}
    for code in blocks(page, "python"):
        exec(code, names)
    session = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), names, page.name, None, None)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(session).failed == 0


@on_pages_with("console")
def test_transcripts(page, as_a_user):
    for command, shown in transcript(page):
        words = shlex.split(command)
        if words[0] == "cat":
            Path(words[1]).write_text(shown)
            continue
        assert words[1] in ONLY_READS, "A command that changes a home belongs in an `sh` block."
        done = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(shown, done.stdout, flags), f"$ {command}\n{done.stdout}"


@on_pages_with("sh")
def test_other_commands_and_their_flags_exist(page):
    for words in (words for script in blocks(page, "sh") for words in commands_in(script)):
        command = typer.main.get_command(application(words))
        while hasattr(command, "commands") and words and words[0] in command.commands:
            command = command.commands[words.pop(0)]
        assert command.name, f"There is no command {words}"
        flags = {flag for parameter in command.params for flag in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= flags


@on_pages_with("sql")
def test_queries_find_rows(page, full):
    for query in blocks(page, "sql"):
        assert full.as_of().sql(query).height, query


@on_pages_with("toml")
def test_settings_are_valid(page, tmp_path):
    for number, text in enumerate(blocks(page, "toml")):
        (path := tmp_path / f"{number}.toml").write_text(text)
        assert read_settings(path) != read_settings(tmp_path / "absent.toml")
