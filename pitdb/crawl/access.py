"""What the settings and the keys allow with each provider."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from pitdb.crawl.request import crawl_of
from pitdb.errors import UsageError, suggest
from pitdb.settings import ProviderSettings, Settings
from pitdb.sources.endpoint import Endpoint, Provider
from pitdb.sources.registry import endpoints, providers
from pitdb.sources.sec.provider import SEC

NOT_ENABLED = "not enabled"
NOT_PAID = "not paid for"


@dataclass(frozen=True)
class Access:
    provider: Provider
    settings: Settings
    key: str = field(default="", repr=False)

    @property
    def plan(self) -> ProviderSettings:
        return self.settings.providers.get(self.provider.name, ProviderSettings())

    @property
    def per_minute(self) -> float:
        """The rate limit in requests, or 0 for none."""
        return self.provider.per_minute if self.plan.per_minute is None else self.plan.per_minute

    @property
    def per_day(self) -> int:
        """The quota in requests, or 0 for none. A provider's declared quota is that of its free plan."""
        usual = 0 if self.plan.paid else self.provider.per_day or 0
        return usual if self.plan.per_day is None else self.plan.per_day

    @property
    def user_agent(self) -> str:
        """The User-Agent header. Only the SEC asks who is calling, so only the SEC gets the contact."""
        return f"pitdb {self.settings.sec_contact}" if self.provider is SEC else "pitdb"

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
        if not self.plan.enabled or endpoint.name in self.plan.skip:
            return NOT_ENABLED, f"switched off under {section}"
        if endpoint.needs_key and not self.key:
            return NOT_ENABLED, f"set {self.provider.key_variable}"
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
    every = {name: Access(provider, settings, _key_of(provider, keys)) for name, provider in providers().items()}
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


def _key_of(provider: Provider, keys: Mapping[str, str]) -> str:
    key = keys.get(provider.key_variable or "", "").strip()
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"{provider.key_variable} holds characters that no key has.")
    return key
