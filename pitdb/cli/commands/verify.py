import typer

from pitdb.cli.console import FAILURE, complain, with_bar
from pitdb.cli.options import HomeOption, ReleaseOption
from pitdb.errors import PitdbError
from pitdb.release.postgres_sync import mend, production_of
from pitdb.store.home import Home
from pitdb.store.releases import Release, Releases
from pitdb.store.verify import Verification, verify_archive, verify_parts

_UNLISTED = "No build reads an unlisted file. An import that was cut short leaves some, and repeating it lists them."


def command(release: ReleaseOption = None, home: HomeOption = None) -> None:
    """Check every raw file against the manifest, and the release's files against their checksums.

    Example: pitdb verify --home ~/research/pitdb
    """
    database = Home(home)
    releases = Releases(database.storage)
    checked = releases.get(release) if release else releases.current()
    raw = verify_archive(database.storage, checked, lambda files: with_bar(files, "Verifying"))
    if raw == Verification():
        raise PitdbError(f"There are no raw files in {database.storage.locate('')}.")
    _report(raw, {"missing": raw.missing, "mismatched": raw.mismatched, "unlisted": raw.unlisted})
    if raw.unlisted:
        complain(_UNLISTED)
    sound = checked is None or (_release_is_sound(database, checked) and _postgres_is_sound(database))
    if raw.damaged or raw.unlisted or not sound:
        raise typer.Exit(FAILURE)


def _release_is_sound(home: Home, release: Release) -> bool:
    found = verify_parts(home.storage, release.parts)
    if found.damaged:
        _report(found, {"missing": found.missing, "mismatched": found.mismatched}, f"Release {release.id}: ")
    else:
        print(f"Release {release.id} is whole.")
    return not found.damaged


def _postgres_is_sound(home: Home) -> bool:
    if (production := production_of(home)) is None:
        return True
    with home.build_lock():
        mend(home)
        wrong = production.miscounted(Releases(home.storage).get())
    if wrong:
        print(f"PostgreSQL has the wrong number of rows in {', '.join(wrong)}. `pitdb rebuild` copies them again.")
    else:
        print("PostgreSQL has the current release's number of rows in every table.")
    return not wrong


def _report(found: Verification, faults: dict[str, list[str]], lead: str = "") -> None:
    for fault, keys in faults.items():
        for key in keys:
            print(f"{fault}: {key}")
    counts = [f"{found.matched:,} matched", *(f"{len(keys):,} {fault}" for fault, keys in faults.items())]
    print(lead + ", ".join(counts))
