import os

# On a few rows, handing work between threads costs more than the work. `support.pitdb` builds on every core.
os.environ["POLARS_MAX_THREADS"] = "1"
