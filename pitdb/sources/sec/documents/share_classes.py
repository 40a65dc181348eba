"""A cover page's share counts by class, with each class's symbol and what one of its shares is worth."""

import re
from collections.abc import Iterator, Mapping

from pitdb.sources.sec.documents.records import Record
from pitdb.sources.sec.documents.xbrl import Context, Fact
from pitdb.symbols import canonical_symbol

Facts = Mapping[str, list[Fact]]

_COMMON = "Common"
_FILING = {"cik": "EntityCentralIndexKey", "form": "DocumentType"}
_EXCHANGE_AXIS, _ENTITY_AXIS = "EntityListingsExchangeAxis", "LegalEntityAxis"
_LETTER_IN_MEMBER = re.compile(r"(?:Class|Series)([A-Z]\d?)(?![a-z])")
_LETTER_IN_TITLE = re.compile(r"(?i)\b(?:class|series) ([A-Z])-?(\d?)\b")
_OTHER_SECURITY = re.compile(r"(?i)^[^,]*?\b(notes?|debentures?|bonds?|warrants?|rights?|preferred)\b|%")
# A class that converts one for one can still earn a little less, as Hershey's B does.
_SAME_WORTH_WITHIN = 0.15


def class_counts(facts: Facts) -> list[Record]:
    counts = _latest([fact for fact in facts["EntityCommonStockSharesOutstanding"] if _is_of_the_filer(fact)])
    counts = {member: fact for member, fact in counts.items() if fact.context.members} or counts  # No total.
    shares = {member: fact.number or 0.0 for member, fact in counts.items()}
    symbols, letters = _symbols(facts, shares), [_letter(member) for member in counts]
    rates = _conversion_rates(facts, max(symbols or shares, key=shares.__getitem__)) if counts else {}
    filing = {name: next((fact.text for fact in facts[concept]), None) for name, concept in _FILING.items()}
    report_date = next((fact.context.end for fact in facts["DocumentType"]), None)
    return [
        {
            **filing,
            "report_date": report_date,
            "date": fact.context.end,
            "share_class": letter if letters.count(letter) == 1 else member,
            "shares": fact.number,
            "symbol": symbols.get(member),
            "conversion_rate": rates.get(letter),
        }
        for letter, (member, fact) in zip(letters, counts.items(), strict=True)
    ]


def listed_securities(facts: Facts) -> Iterator[Record]:
    """Symbol evidence for the filer's stocks, on the latest day that the cover speaks of."""
    titles, exchanges = (
        {fact.element.get("contextRef"): fact.text for fact in facts[concept]}
        for concept in ("Security12bTitle", "SecurityExchangeName")
    )
    cik, name = (
        next((fact.text for fact in filter(_is_of_the_filer, facts[concept])), None)
        for concept in (_FILING["cik"], "EntityRegistrantName")
    )
    dated = (*facts["DocumentType"], *facts["EntityCommonStockSharesOutstanding"])
    day = max((fact.context.end for fact in dated if fact.context.end), default=None)
    for position, fact in enumerate(filter(_is_of_the_filer, facts["TradingSymbol"])):
        context = fact.element.get("contextRef")
        title = titles.get(context, "")
        if (symbol := _symbol_in(fact)) and not _OTHER_SECURITY.search(title):
            said = {
                "cik": cik,
                "name": f"{name} - {title}" if name and "deposit" in title.lower() else name,
                "exchange": exchanges.get(context),
            }
            yield {"evidence": "cover_page", "symbol": symbol, "date": day, "position": position, **said}


def _symbol_in(fact: Fact) -> str | None:
    if not re.fullmatch(r"[A-Za-z]{1,5}([. /-][A-Za-z])?", fact.text) or fact.text.lower() in ("none", "n/a"):
        return None
    return canonical_symbol(fact.text.upper().replace(" ", "."))


def _is_of_the_filer(fact: Fact) -> bool:
    return _ENTITY_AXIS not in fact.context.members


def _member(context: Context) -> str:
    names = (name.removesuffix("Member") for axis, name in sorted(context.members.items()) if axis != _EXCHANGE_AXIS)
    member = " ".join(names)
    return _COMMON if member in ("", "CommonStock") else member


def _letter(member: str) -> str:
    """`B` for `CommonClassB`, and for the `EquivalentClassB` under which Berkshire gives that class's EPS."""
    found = _LETTER_IN_MEMBER.search(member)
    return found[1] if found and "Preferred" not in member else member


def _latest(facts: list[Fact]) -> dict[str, Fact]:
    """By member: the fact that ends last, and of those the one that starts last."""
    ordered = sorted(facts, key=lambda fact: (fact.context.end or "", fact.context.start or ""))
    return {_member(fact.context): fact for fact in ordered}


def _symbols(facts: Facts, shares: Mapping[str, float]) -> dict[str, str]:
    """By member. A symbol's class is in its context, else in its title or its suffix. Most symbols can be bonds."""
    titles = {_member(fact.context): fact.text for fact in facts["Security12bTitle"]}
    by_letter = {_letter(member): member for member in shares}
    symbols: dict[str, str] = {}
    for fact in filter(_is_of_the_filer, facts["TradingSymbol"]):
        member, title = _member(fact.context), titles.get(_member(fact.context), "")
        if (symbol := _symbol_in(fact)) is None:
            continue
        if member not in shares and not _OTHER_SECURITY.search(title):
            named = _LETTER_IN_TITLE.search(title)
            letter = "".join(named.groups()).upper() if named else symbol.partition(".")[2]
            member = by_letter.get(letter) or _evident_class(shares) or ""
        if member in shares:
            symbols.setdefault(member, symbol)
    return symbols


def _evident_class(shares: Mapping[str, float]) -> str | None:
    """The only class, or a largest one that is plain common stock or class A."""
    largest = max(shares, key=shares.__getitem__, default=None)
    return largest if largest and (len(shares) == 1 or _letter(largest) in (_COMMON, "A")) else None


def _conversion_rates(facts: Facts, reference: str) -> dict[str, float]:
    """By letter: how many shares of the reference class one equals. As the filing states it, else by basic EPS."""
    stated = _by_letter(facts["CommonStockConversionRate"])
    earned, own = _by_letter(facts["EarningsPerShareBasic"]), _letter(reference)
    implied = {letter: eps / earned[own] for letter, eps in earned.items()} if own in earned else {}
    rates = {
        letter: 1.0 if abs(rate - 1) < _SAME_WORTH_WITHIN else rate for letter, rate in implied.items() if rate > 0
    }
    return rates | {letter: rate / stated.get(own, 1.0) for letter, rate in stated.items()} | {own: 1.0}


def _by_letter(facts: list[Fact]) -> dict[str, float]:
    of_classes = [fact for fact in facts if len(fact.context.members) == 1]
    return {_letter(member): fact.number for member, fact in _latest(of_classes).items() if fact.number}
