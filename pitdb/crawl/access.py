"""What the settings and the keys allow with each provider."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

import httpx

from pitdb.code_version import package_version
from pitdb.crawl.request import crawl_of
from pitdb.errors import UsageError, suggest
from pitdb.settings import ProviderSettings, Settings
from pitdb.sources.endpoint import Endpoint, Provider
from pitdb.sources.registry import endpoints, providers
from pitdb.sources.sec.provider import SEC

NOT_ENABLED = "not enabled"
NOT_PAID = "not paid for"

_AMPLE_REQUESTS_A_DAY = 1_000


@dataclass(frozen=True)
class Access:
    provider: Provider
    settings: Settings
    key: str = field(default="", repr=False)
    secret: str = field(default="", repr=False)

    @property
    def plan(self) -> ProviderSettings:
        return self.settings.providers.get(self.provider.name, ProviderSettings())

    @property
    def per_minute(self) -> float:
        """The rate limit in requests, or 0 for none."""
        paid = self.provider.paid_per_minute if self.plan.paid else None
        return next(rate for rate in (self.plan.per_minute, paid, self.provider.per_minute) if rate is not None)

    @property
    def per_day(self) -> int:
        """The quota in requests, or 0 for none. A provider's declared quota is that of its free plan."""
        usual = 0 if self.plan.paid else self.provider.per_day or 0
        return usual if self.plan.per_day is None else self.plan.per_day

    @property
    def user_agent(self) -> str:
        """The User-Agent header. Only the SEC gets the contact, and FRED never answers a bare product name."""
        if self.provider is SEC:
            return f"pitdb {self.settings.sec_contact}"
        return f"python-httpx/{httpx.__version__} pitdb/{package_version()}"

    @property
    def has_key(self) -> bool:
        return bool(self.key and (self.secret or not self.provider.secret))

    @property
    def is_on(self) -> bool:
        return not self.provider.is_opt_in if self.plan.enabled is None else self.plan.enabled

    @property
    def has_small_quota(self) -> bool:
        return 0 < self.per_day < _AMPLE_REQUESTS_A_DAY

    @property
    def most_symbols(self) -> int | None:
        return None if self.plan.paid else self.provider.symbols_a_month

    @property
    def endpoints(self) -> list[Endpoint]:
        """The endpoints that are crawled, given the right plan."""
        also = self.plan.also
        return [endpoint for endpoint in self.crawlable if not crawl_of(endpoint).is_spare or endpoint.name in also]

    @property
    def crawlable(self) -> list[Endpoint]:
        return [endpoint for endpoint in endpoints().values() if endpoint.provider is self.provider and endpoint.crawl]

    @property
    def enabled(self) -> list[Endpoint]:
        return [endpoint for endpoint in self.endpoints if not self.obstacle(endpoint)]

    def obstacle(self, endpoint: Endpoint) -> tuple[str, str] | None:
        """Why the endpoint is not asked: the kind of reason, and its remedy."""
        section = f"[providers.{self.provider.name}]"
        if self.plan.enabled is None and not self.is_on:
            return NOT_ENABLED, f"read its terms, and set enabled = true under {section}"
        if not self.is_on or endpoint.name in self.plan.skip:
            return NOT_ENABLED, f"switched off under {section}"
        if endpoint.needs_key and not self.has_key:
            return NOT_ENABLED, f"set {' and '.join(self.provider.key_variables)}"
        if endpoint.crawl and endpoint.crawl.paid and not self.plan.paid:
            return NOT_PAID, f"with a paid plan, set paid = true under {section}"
        return None


def why_offline(settings: Settings) -> str | None:
    """Why a home must not call the real providers, if it must not."""
    if settings.simulated:
        return "This home holds the simulated market, which real data must not join. Use another --home."
    if not settings.sec_contact:
        return 'The SEC wants to know who is asking. Run `pitdb init --contact "Your Name you@example.com"` first.'
    return None


def accesses(settings: Settings, keys: Mapping[str, str] = os.environ) -> dict[str, Access]:
    """The access to each provider that can be crawled, by its name."""
    every = {
        name: Access(provider, settings, *(_key_in(variable, keys) for variable in provider.key_variables))
        for name, provider in providers().items()
    }
    found = {name: access for name, access in sorted(every.items()) if access.endpoints}
    for name, plan in settings.providers.items():
        known = [endpoint.name for endpoint in access_to(name, found).crawlable]
        for verb, named in (("skip", plan.skip), ("ask", plan.also)):
            for unknown in set(named) - set(known):
                raise UsageError(f"{name} has no endpoint {unknown!r} to {verb}.{suggest(unknown, known)}")
    return found


def access_to(name: str, among: Mapping[str, Access]) -> Access:
    if name not in among:
        raise UsageError(f"There is no provider {name!r}.{suggest(name, among)} There are {', '.join(among)}.")
    return among[name]


def _key_in(variable: str, keys: Mapping[str, str]) -> str:
    key = keys.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"{variable} holds characters that no key has.")
    return key
