"""What `workspace.yaml` loads."""

from pitdb.orchestration.definitions import definitions

defs = definitions()
