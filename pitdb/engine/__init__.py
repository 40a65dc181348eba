"""Builds what is stale: the graph of steps, their inputs and state, the checks and the replay proof."""

import polars as pl

# The streaming engine adds floats in a varying order, which would change checksums between builds.
pl.Config.set_engine_affinity("in-memory")
