"""The invented companies: a fixed cast that plays the hard cases, then extras drawn at random."""

from calendar import monthrange
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, NamedTuple

from pitdb.demo.truth.world import World

FIRST_CIK = 9_000_001  # far above any that the SEC has issued


class Industry(NamedTuple):
    name: str
    sic: int
    sector: str


_INDUSTRIES = (
    Industry("Robotics", 3569, "Industrials"),
    Industry("Foods", 2000, "Consumer Defensive"),
    Industry("Software", 7372, "Technology"),
    Industry("Pharma", 2834, "Healthcare"),
    Industry("Petroleum", 1311, "Energy"),
    Industry("Stores", 5331, "Consumer Cyclical"),
    Industry("Chemicals", 2821, "Basic Materials"),
    Industry("Circuits", 3674, "Technology"),
    Industry("Freight", 4213, "Industrials"),
    Industry("Telecom", 4813, "Communication Services"),
    Industry("Motors", 3711, "Consumer Cyclical"),
)
_SYLLABLES = "al bren cor dun el fen gar hol ith jor kel lum mar nor os pel quil ros sel tor ul ven wyn"
_CONSONANTS = "BCDFGHJKLMNPQRSTVWXZ"


@dataclass(frozen=True)
class Company:
    """A company's whole life, the future included. `case` happens on `case_day`, or in the next filing."""

    number: int
    first_symbol: str
    listed_on: date
    case: str = ""
    case_day: date = date.max
    later_symbol: str = ""
    fate: str = ""  # "bankruptcy" or "acquisition"
    last_trade: date = date.max
    removed_on: date = date.max  # the next trading day, when Form 25 is filed
    fiscal_month: int = 12
    pays_dividends: bool = False
    after_close: bool = False
    false_z: bool = False

    @property
    def cik(self) -> int:
        return FIRST_CIK + self.number

    @property
    def industry(self) -> Industry:
        return _INDUSTRIES[self.number % len(_INDUSTRIES)]

    @property
    def exchange(self) -> str:
        return "NASDAQ" if self.number % 2 else "NYSE"

    @property
    def fiscal_year_end(self) -> str:
        """As the SEC writes it: MMDD."""
        return f"{self.fiscal_month:02}{monthrange(2001, self.fiscal_month)[1]}"

    @property
    def securities(self) -> tuple["Security", ...]:
        """The primary one first."""
        classes = ("A", "B") if self.case == "share_classes" else ("",)
        return tuple(Security(self, share_class) for share_class in classes)

    def renamed_by(self, day: date) -> bool:
        return self.case == "rename" and day >= self.case_day

    def name_on(self, day: date) -> str:
        syllables = _SYLLABLES.split()
        stem = "".join(_digits((self.number + 1) * 5_003, syllables, 3))
        stem = f"neo{stem}" if self.renamed_by(day) else stem
        return f"{stem.title()} {self.industry.name} (Simulated) Inc"

    def is_listed(self, day: date) -> bool:
        return self.listed_on <= day < self.removed_on


@dataclass(frozen=True)
class Security:
    company: Company
    share_class: str

    @property
    def cusip(self) -> str:
        """The key of a security in the truth."""
        body = f"99{self.company.number:04X}{20 if self.share_class == 'B' else 10}"
        return body + _check_digit([int(character, 36) for character in body])

    @property
    def isin(self) -> str:
        body = f"US{self.cusip}"
        return body + _check_digit([int(digit) for character in body for digit in str(int(character, 36))])

    @property
    def title(self) -> str:
        return f"Class {self.share_class} Common Stock" if self.share_class else "Common Stock"

    @property
    def weight(self) -> float:
        """Its part of the company's shares."""
        return {"": 1.0, "A": 0.7, "B": 0.3}[self.share_class]

    def symbol_on(self, day: date, separator: str = ".") -> str:
        company = self.company
        root = company.later_symbol if company.renamed_by(day) else company.first_symbol
        return f"{root}{separator}{self.share_class}" if self.share_class else root


# The case, its symbol, when it happens as a part of the simulated span, and what else it needs.
_CAST: tuple[tuple[str, str, float, dict[str, Any]], ...] = (
    ("split", "ZSPL", 0.55, {"pays_dividends": True}),
    ("rename", "ZOLD", 0.45, {"later_symbol": "ZNEW"}),
    ("bankruptcy", "ZBNK", 0.70, {"fate": "bankruptcy"}),
    ("restatement", "ZRST", 0.25, {}),
    ("share_classes", "ZDUO", 0.0, {}),
    ("reverse_split", "ZREV", 0.65, {}),
    ("recycled_from", "ZCYC", 0.35, {"fate": "bankruptcy"}),
    ("recycled_to", "ZCYC", 0.60, {}),
    ("acquisition", "ZACQ", 0.80, {"fate": "acquisition"}),
    ("fiscal_year", "ZFIS", 0.0, {"fiscal_month": 9}),
    ("false_z", "ZEST", 0.0, {"false_z": True, "after_close": True}),
    ("placeholder_dates", "ZPLC", 0.25, {}),
    ("short_interest_revision", "ZSHO", 0.90, {}),
    ("dividends", "ZDIV", 0.0, {"pays_dividends": True}),
    ("before_open", "ZBMO", 0.0, {"after_close": False}),
    ("after_close", "ZAMC", 0.0, {"after_close": True}),
)
CASES = tuple(role[0] for role in _CAST)
_LISTING_DAY = 5  # leaves room for the registration that precedes it
_MEAN_LIFE_DAYS = 40 * 252


def roster(world: World) -> tuple[Company, ...]:
    make = (_cast_member if number < len(_CAST) else _extra for number in range(world.size.companies))
    return tuple(maker(world, number) for number, maker in enumerate(make))


def _cast_member(world: World, number: int) -> Company:
    case, symbol, part, traits = _CAST[number]
    index = _LISTING_DAY + int(part * world.index(world.size.last_day))
    listed_on = world.day(index if case == "recycled_to" else _LISTING_DAY)
    company = Company(number, symbol, listed_on, case, world.day(index), after_close=number % 3 != 1)
    company = replace(company, **traits)
    return _ending(world, company, index) if company.fate else company


def _extra(world: World, number: int) -> Company:
    rng = world.rng("roster", number)
    last = world.index(world.size.last_day)
    # Listings grow more frequent over 75 years, whatever part of them is simulated.
    listed = max(_LISTING_DAY, last - 130 - int(75 * 252 * (1 - rng.random() ** 0.4)))
    end = listed + 130 + int(rng.exponential(_MEAN_LIFE_DAYS))
    letters = "".join(_digits(number * 2_731, list(_CONSONANTS), 3))
    first, later = ("YJ", "XQ")[number // len(_CONSONANTS) ** 3]
    company = Company(
        number,
        first + letters,
        world.day(listed),
        case=str(rng.choice(["", "rename", "restatement"], p=[0.9, 0.05, 0.05])),
        case_day=world.day(int(rng.integers(listed + 1, min(end, last)))),
        later_symbol=later + letters,
        fiscal_month=int(rng.choice([12, 3, 6, 1], p=[0.7, 0.1, 0.1, 0.1])),
        pays_dividends=rng.random() < 0.5,
        after_close=rng.random() < 0.5,
        false_z=rng.random() < 0.3,
    )
    if end >= world.index(world.size.horizon):
        return company
    return _ending(world, replace(company, fate="bankruptcy" if rng.random() < 0.4 else "acquisition"), end)


def _ending(world: World, company: Company, index: int) -> Company:
    return replace(company, last_trade=world.day(index), removed_on=world.day(index + 1))


def _digits(number: int, alphabet: list[str], count: int) -> list[str]:
    return [alphabet[number // len(alphabet) ** place % len(alphabet)] for place in range(count)]


def _check_digit(values: list[int]) -> str:
    doubled = (value * (2 - place % 2) for place, value in enumerate(reversed(values)))
    return str(-sum(value // 10 + value % 10 for value in doubled) % 10)
