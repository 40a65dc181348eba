from pitdb.sources.endpoint import Provider

SHARADAR = Provider("sharadar", "Sharadar")
