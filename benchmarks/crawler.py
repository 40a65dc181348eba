"""How close the crawler comes to a rate limit, and how many small replies it lands a second with none.

    python -m benchmarks.crawler

The server runs on loopback in a process of its own, and notes when each request arrives.
"""

import json
import multiprocessing
import statistics
import tempfile
import time
from bisect import bisect_left
from multiprocessing.connection import Connection

from pitdb.crawl.crawler import Crawler
from pitdb.crawl.request import Request
from pitdb.demo import LoopbackServer, Reply
from pitdb.settings import ProviderSettings, Settings
from pitdb.sources.fmp.actions import splits
from pitdb.store.archive import Archive
from pitdb.store.home import Home

LIMITS_A_SECOND = (10, 50)
SECONDS_AT_A_LIMIT = 20
REPLIES_WITHOUT_A_LIMIT = 5000
RUNS_WITHOUT_A_LIMIT = 7


def serve(pipe: Connection) -> None:
    arrivals = []

    def respond(request) -> Reply:
        arrivals.append(time.monotonic())
        split = {"symbol": request.query["symbol"], "date": "2020-08-31", "numerator": 4, "denominator": 1}
        return Reply(json.dumps([split] * 10).encode(), "application/json")

    with LoopbackServer(respond) as server:
        pipe.send(server.url)
        pipe.recv()
    pipe.send(sorted(arrivals))


def crawl(requests: int, per_second: int) -> tuple[float, list[float]]:
    """The seconds from queueing the requests until the manifest lists every reply, and when each arrived."""
    processes = multiprocessing.get_context("spawn")
    pipe, servers_end = processes.Pipe()
    server = processes.Process(target=serve, args=(servers_end,), daemon=True)
    server.start()
    with tempfile.TemporaryDirectory() as folder:
        home, plan = Home(folder), ProviderSettings(paid=True, per_minute=60 * per_second)
        home.save_settings(Settings(base_url=pipe.recv(), providers={"fmp": plan}))
        with Crawler(home, ["fmp"], keys={"FMP_API_KEY": "benchmark-key"}) as crawler:
            started = time.monotonic()
            crawler.fetch(Request.of(splits, {"symbol": f"S{number}"}) for number in range(requests))
            seconds = time.monotonic() - started
        assert sum(1 for _ in Archive(home.storage).all_entries()) == requests
    pipe.send("stop")
    arrivals = pipe.recv()
    server.join()
    return seconds, arrivals


def busiest_second(arrivals: list[float]) -> int:
    return max(bisect_left(arrivals, start + 1) - position for position, start in enumerate(arrivals))


def main() -> None:
    for limit in LIMITS_A_SECOND:
        _, arrivals = crawl(limit * SECONDS_AT_A_LIMIT, limit)
        used = (len(arrivals) - 1) / (arrivals[-1] - arrivals[0]) / limit
        print(f"Limit of {limit} a second: {used:.1%} used; at most {busiest_second(arrivals)} in any one second")
    rates = [REPLIES_WITHOUT_A_LIMIT / crawl(REPLIES_WITHOUT_A_LIMIT, 0)[0] for _ in range(RUNS_WITHOUT_A_LIMIT)]
    spread = f"{min(rates):,.0f} to {max(rates):,.0f}"
    print(f"No limit: {statistics.median(rates):,.0f} replies of 1 kB landed a second (runs from {spread})")


if __name__ == "__main__":
    main()
