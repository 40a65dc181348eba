"""The SEC's files for a market of the real size and shape, scaled from the corpus's real files at run time."""
