"""Templates that escape, and charts as inline SVG. A page needs no network and runs no script."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import jinja2
import matplotlib as mpl
from markupsafe import Markup
from matplotlib.figure import Figure

BLUE, ORANGE, GREY, RED = "#1f5fa8", "#d9822b", "#8a939e", "#b3362b"
WIDTH_INCHES = 10.5

_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "pitdb",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "date.converter": "concise",
}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


@contextmanager
def chart_style() -> Iterator[None]:
    with mpl.rc_context(_STYLE):
        yield


def as_svg(figure: Figure) -> Markup:
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=_NO_METADATA)
    return Markup(text.getvalue()[text.getvalue().index("<svg") :])


def rendered(template: str, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pitdb.pages"), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.filters["shown"] = lambda value, spec="": "" if value is None else format(value, spec)
    return environment.get_template(template).render(**values)
