import typer

from pitdb.cli.app import application


def commands(command, path=()):
    yield path, command
    for name, below in getattr(command, "commands", {}).items():
        yield from commands(below, (*path, name))


def test_every_help_has_an_example_of_its_own_command():
    helps = {" ".join(path): each.help for path, each in commands(typer.main.get_command(application()))}
    assert "releases prune" in helps
    assert [name for name, text in helps.items() if f"Example: pitdb {name}" not in text] == []
