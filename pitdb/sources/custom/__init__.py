"""Files that the user names with `--table` or `--index`."""
