"""From raw files to a release: parsing, fingerprints, checks and gates."""

import polars as pl

# The streaming engine adds floats in a varying order, which would change checksums between builds.
pl.Config.set_engine_affinity("in-memory")
