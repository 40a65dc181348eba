"""Raw and parsed assets go by ingestion day, and the large tables by year."""

from datetime import UTC, datetime

import dagster as dg

from pitdb.contract.years import FIRST_YEAR

DAYS_NAME = "ingestion_day"
DAYS = dg.DynamicPartitionsDefinition(name=DAYS_NAME)
YEARS = dg.TimeWindowPartitionsDefinition(start=str(FIRST_YEAR), fmt="%Y", cron_schedule="0 0 1 1 *", end_offset=1)


def partition_of(year: int) -> str:
    """The newest partition also takes any later year."""
    return str(min(year, datetime.now(UTC).year))


def range_tags(first: str, last: str) -> dict[str, str]:
    return {"dagster/asset_partition_range_start": first, "dagster/asset_partition_range_end": last}
