"""A named rule, and the link that it leaves behind, so that every join can be explained and counted."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, NamedTuple, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class Reason(NamedTuple):
    rule: str
    why: str


@dataclass(frozen=True)
class Rule(Generic[P, T]):
    reason: Reason
    apply: Callable[P, T]


def rule(why: str) -> Callable[[Callable[P, T]], Rule[P, T]]:
    """Declares a rule, which is named after its function."""
    return lambda apply: Rule(Reason(apply.__name__, why), apply)


def first_answer(rules: Iterable[Rule[P, T | None]], *args: P.args, **kwargs: P.kwargs) -> tuple[T, Reason] | None:
    """The answer of the first rule that has one."""
    for candidate in rules:
        if (answer := candidate.apply(*args, **kwargs)) is not None:
            return answer, candidate.reason
    return None
