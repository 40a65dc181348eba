"""Keeps PostgreSQL, where there is one, at the current release. The pointer to the Parquet files has the last word."""

from typing import TYPE_CHECKING

from pitdb.progress import progress
from pitdb.store.home import Home
from pitdb.store.releases import Release, Releases

if TYPE_CHECKING:
    from pitdb.store.postgres.production import Production


def production_of(home: Home) -> "Production | None":
    if home.postgres is None:
        return None
    from pitdb.store.postgres.production import Production

    return Production(home.postgres, home.storage)


def serve(home: Home, release: Release, *, afresh: bool = False) -> None:
    """The caller holds the build lock."""
    if production := production_of(home):
        production.publish(release, afresh=afresh)


def mend(home: Home) -> None:
    """After a crash between the two halves of a promotion, or a promotion that left PostgreSQL out."""
    if _disagreement(home):
        with home.build_lock():  # A promotion that is under way looks the same, until it ends.
            if disagreement := _disagreement(home):
                progress.warning("%s Bringing PostgreSQL to it.", disagreement)
                serve(home, Releases(home.storage).get())


def _disagreement(home: Home) -> str | None:
    if (production := production_of(home)) is None:
        return None
    served, pointer = production.release_id(), Releases(home.storage).pointer()
    if pointer is None or pointer.written_off or served == pointer.release:
        return None
    return f"PostgreSQL has {f'release {served}' if served else 'no release'}, but {pointer.release} is current."
