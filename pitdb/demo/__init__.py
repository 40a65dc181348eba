"""A seeded, SIMULATED stock market that knows its own truth and speaks each provider's wire format.

No company, ticker, CIK or figure in it is real.

    market = simulate(Size(), seed=0)      # SMALL: 24 companies, 2021 to 2024-10-30; or FULL, from 1970
    market.as_of(day), market.next_day()   # the same market at the end of another day, up to `size.horizon`

    providers = Providers(market, USUAL_FAULTS)
    with LoopbackServer(providers) as server:       # takes any function from Request to Reply
        server.local("https://data.sec.gov")        # http://127.0.0.1:PORT/data.sec.gov; see HOSTS
        providers.advance()                         # a trading day later; `.faults` can be replaced too
        server.requests                             # what came in

    render(market, url)                    # one Reply, with no HTTP and no faults
    captures(market, CORE)                 # (url, captured_at, body) of a whole crawl; or EVERYTHING
    daily_captures(market.next_day())      # the same for one more trading day

The truth is Polars frames, keyed by `cusip` and `cik`: `market.securities()`, `symbols()`, `delistings()`,
`chain(security, day)`, and `market.table(name, company_or_security)`. Without the second argument a table
is made for all companies and kept, which at full size suits only the small ones.

    bars             as traded, with the day's `split`, `dividend` and total return `ret`
    actions          splits and dividends
    filings          with `accepted_at` and `public_at`; `manager_filings` has the 13Fs
    facts            every XBRL fact of every filing: no Q4, cash flows year to date
    statements       each filing's true quarter and twelve months, a column a tag; a 10-K/A is a new version
    reports          with `timing`, `reaction_date`, EPS as announced, and the planted `surprise`
    short_interest, short_volume, fails, insider_trades, holdings, macro, factors

`market.cases` names the company that plays each hard case, if the size has room for all 16: split,
reverse_split, dividends, rename, recycled_from, recycled_to, share_classes, bankruptcy, acquisition,
restatement, fiscal_year, false_z, placeholder_dates, short_interest_revision, before_open, after_close.
No vendor serves recycled_from once its ticker is taken. `Size.price_cap` and `Size.filings_page` give capped
replies and overflow pages, `Faults` the failures, and `market.planted` the effects in the returns.

Every day has its files and chains, so it is the crawl that bounds their number; `captures` takes `since`.
At the default size CORE is about 170 requests, and EVERYTHING about 3,500, or 900 from six months back.
"""

from pitdb.demo.archive import CORE, EVERYTHING, Fetched, captures, daily_captures
from pitdb.demo.market import Market, simulate
from pitdb.demo.providers import NO_FAULTS, USUAL_FAULTS, Faults, Providers
from pitdb.demo.server import LoopbackServer, Reply, Request
from pitdb.demo.truth.roster import Company, Security
from pitdb.demo.truth.world import FULL, SMALL, Size
from pitdb.demo.wire import HOSTS, render

__all__ = [
    "CORE",
    "EVERYTHING",
    "FULL",
    "HOSTS",
    "NO_FAULTS",
    "SMALL",
    "USUAL_FAULTS",
    "Company",
    "Faults",
    "Fetched",
    "LoopbackServer",
    "Market",
    "Providers",
    "Reply",
    "Request",
    "Security",
    "Size",
    "captures",
    "daily_captures",
    "render",
    "simulate",
]
