from pitdb.sources.endpoint import Provider

FILES = Provider("files", "Your own files")
