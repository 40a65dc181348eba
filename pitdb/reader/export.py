"""An extract as it stood at an instant, with the lists that keep a model's inputs apart from its targets."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from pitdb.errors import UsageError
from pitdb.reader.stored import Stored


def export_extract(stored: Stored, name: str, instant: datetime, path: Path) -> dict[str, Any]:
    table = stored.release.table(name)
    if table.schema != "research":
        extracts = ", ".join(key for key, other in stored.release.tables.items() if other.schema == "research")
        raise UsageError(f"{name} is no extract; those are {extracts}. `pitdb sql --output` writes any table.")
    if path.suffix != ".parquet":
        raise UsageError(f"An export is a Parquet file, so name it like {path.with_suffix('.parquet').name}.")
    rows = stored.at(name, instant).collect()
    description = {
        "table": name,
        "release": stored.release.id,
        "as_of": instant.isoformat(),
        "rows": rows.height,
        "key": table.key,
        "features": [column.name for column in table.columns if column.role == "feature"],
        "labels": [column.name for column in table.columns if column.role == "label"],
    }
    text = json.dumps(description, indent=2)
    rows.write_parquet(path, metadata={"pitdb": text})
    path.with_suffix(".json").write_text(f"{text}\n", encoding="utf-8")
    return description
