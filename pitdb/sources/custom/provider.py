from pitdb.sources.endpoint import Provider

CUSTOM = Provider("custom", "Your own tables")
