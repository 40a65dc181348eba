"""The facts of a filing's own XBRL, inline or as an instance."""

import re
from collections import defaultdict
from typing import NamedTuple
from xml.etree.ElementTree import Element

_NIL = "{http://www.w3.org/2001/XMLSchema-instance}nil"


class Context(NamedTuple):
    start: str | None
    end: str | None
    members: dict[str, str]
    """By axis, both without their prefixes."""


class Fact(NamedTuple):
    context: Context
    element: Element

    @property
    def text(self) -> str:
        return " ".join("".join(self.element.itertext()).split())

    @property
    def number(self) -> float | None:
        """Through the page's format, scale and sign. None for a number in words."""
        style = self.element.get("format", "").lower().replace("-", "")
        if "zero" in style or self.text.lower() in ("no", "none"):
            return 0.0
        digits = self.text.replace(".", "").replace(",", ".") if "comma" in style and "dot" not in style else self.text
        digits = re.sub(r"[,\s]", "", digits)
        if not re.fullmatch(r"[-+]?\d*\.?\d+", digits):
            return None
        return float(f"{digits}e{int(self.element.get('scale', 0))}") * (-1 if self.element.get("sign") else 1)


def facts_by_concept(root: Element) -> dict[str, list[Fact]]:
    """The facts that have a value, by the concept's name without its prefix."""
    contexts = {element.get("id"): _context(element) for element in root.iter("context")}
    facts = defaultdict(list)
    for element in root.iter():
        if (context := contexts.get(element.get("contextRef", ""))) and element.get(_NIL) != "true":
            facts[_local(element.get("name", element.tag))].append(Fact(context, element))
    return facts


def _context(element: Element) -> Context:
    start, end, instant = (
        (element.findtext(f"period/{name}") or "").strip() for name in ("startDate", "endDate", "instant")
    )
    members = {
        _local(member.get("dimension", "")): _local(member.text or "") for member in element.iter("explicitMember")
    }
    return Context(start or None, end or instant or None, members)


def _local(name: str) -> str:
    return name.strip().rpartition(":")[2]
