import typer

from pitdb.cli.console import FAILURE, with_bar
from pitdb.cli.options import HomeOption
from pitdb.store.home import Home
from pitdb.store.verify import verify_archive


def command(home: HomeOption = None) -> None:
    """Check every raw file against the manifest.

    Example: pitdb verify --home ~/research/pitdb
    """
    found = verify_archive(Home(home).storage, lambda files: with_bar(files, "Verifying"))
    faults = {"missing": found.missing, "mismatched": found.mismatched, "unlisted": found.unlisted}
    for fault, keys in faults.items():
        for key in keys:
            print(f"{fault}: {key}")
    print(", ".join([f"{found.matched:,} matched", *(f"{len(keys):,} {fault}" for fault, keys in faults.items())]))
    if any(faults.values()):
        raise typer.Exit(FAILURE)
