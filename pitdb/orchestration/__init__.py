"""The Dagster layer: assets, checks, jobs, schedules and sensors over the build."""

import warnings

from dagster import BetaWarning, PreviewWarning

# Users can do nothing about the maturity of the Dagster features that pitdb uses.
warnings.filterwarnings("ignore", category=BetaWarning)
warnings.filterwarnings("ignore", category=PreviewWarning)
