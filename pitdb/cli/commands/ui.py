import os
import sys
from typing import Annotated

import typer

from pitdb.cli.options import HomeOption
from pitdb.store.home import HOME_VARIABLE, Home


def command(port: Annotated[int, typer.Option(help="The port on 127.0.0.1.")] = 3000, home: HomeOption = None) -> None:
    """Serve the Dagster UI, with schedules and sensors, on this home.

    Example: pitdb ui --port 3001
    """
    from pitdb.orchestration.instance import instance_folder

    database = Home(home)
    folder = instance_folder(database)
    environment = {**os.environ, HOME_VARIABLE: str(database.path), "DAGSTER_HOME": str(folder)}
    print(f"Open http://127.0.0.1:{port}/asset-groups in a browser. Ctrl-C stops it.", flush=True)
    arguments = ["dev", "--module-name", "pitdb.definitions", "--port", str(port), "--log-level", "warning"]
    os.chdir(folder)  # Elsewhere Dagster warns about any dagster.yaml that it finds in the working folder.
    # Dagster would advise the user to run another of its commands.
    os.execve(sys.executable, [sys.executable, "-W", "ignore", "-m", "dagster", *arguments], environment)
