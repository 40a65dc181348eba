from pitdb.sources.endpoint import Provider

STABLE = "https://financialmodelingprep.com/stable/"

FMP = Provider(
    "fmp",
    "Financial Modeling Prep",
    key_variable="FMP_API_KEY",
    key_in=("header", "apikey"),
    per_minute=300,
    per_day=250,
    spell=lambda symbol: symbol.replace(".", "-"),
)
