"""Where bytes live: the raw archive, table files and releases."""
