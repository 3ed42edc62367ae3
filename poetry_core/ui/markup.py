"""Both languages and safe HTML.

The server never learns a visitor's language. It sends both: HTML holds a span for each and the
stylesheet hides one, plot text holds both around a separator, and widget labels go through gr.I18n.
"""

from collections.abc import Iterable, Mapping
from html import escape

import gradio as gr

from poetry_core.text import Text

_SEPARATOR = "\u241f"  # assets/page.js splits plot text here
_labels: dict[str, Text] = {}


class Html(str):
    """Markup that we built. Any other string is escaped on its way into a tag."""


Child = str | Text | int | None | Iterable["Child"]


def html(*children: Child) -> Html:
    parts = []
    for child in children:
        if isinstance(child, Html):
            parts.append(str(child))
        elif isinstance(child, Text):
            parts.append(
                f'<span class="en">{escape(child.en)}</span><span class="zh">{escape(child.zh)}</span>'
            )
        elif isinstance(child, str | int):
            parts.append(escape(str(child)))
        elif child is not None:
            parts.append(html(*child))
    return Html("".join(parts))


def tag(selector: str, *children: Child, **attributes: str | Text | int | None) -> Html:
    """`tag("p.hint", …, data_at=3)` is `<p class="hint" data-at="3">…</p>`."""
    name, *classes = selector.split(".")
    values = {"class": " ".join(filter(None, classes)) or None} | attributes
    written = "".join(
        f' {key.replace("_", "-")}="{escape(" · ".join(value) if isinstance(value, Text) else str(value))}"'
        for key, value in values.items()
        if value is not None
    )
    return Html(f"<{name}{written}>{html(*children)}</{name}>")


def button(
    label: Child, act: str, value: str | int = "", style: str = "", **attributes: str | Text | None
) -> Html:
    """A click sends `act` and `value` to the view's handler."""
    return tag(
        f"button.{style or 'chip'}",
        label,
        type="button",
        data_act=act,
        data_value=value,
        **attributes,
    )


def hint(en: str, zh: str) -> Html:
    return tag("p.hint", Text(en, zh))


def heading(en: str, zh: str) -> Html:
    return tag("h3", Text(en, zh))


def table(header: Iterable[Child], rows: Iterable[Iterable[Child]]) -> Html:
    body = (tag("tr", (tag("td", cell) for cell in row)) for row in rows)
    return tag(
        "div.scroll",
        tag("table", tag("tr", (tag("th", cell) for cell in header)), body),
        tabindex=0,
    )


def meter(share: float) -> Html:
    return tag("span.meter", tag("span", style=f"width:{100 * min(max(share, 0), 1):.1f}%"))


def plotted(text: Text | str) -> str:
    """Text for a figure, where plotly would otherwise render tags."""
    return escape(_SEPARATOR.join(text) if isinstance(text, Text) else text, quote=False)


def t(en: str, zh: str) -> str:
    """A widget's label."""
    key = (
        f"t{list(_labels.values()).index(Text(en, zh))}"
        if Text(en, zh) in _labels.values()
        else f"t{len(_labels)}"
    )
    _labels[key] = Text(en, zh)
    return str(gr.I18n()(key))


def options(names: Mapping[str, Text]) -> list[tuple[str, str]]:
    return [(t(*label), value) for value, label in names.items()]


def translations() -> gr.I18n:
    return gr.I18n(
        **{
            side: {key: getattr(text, side) for key, text in _labels.items()}
            for side in Text._fields
        }
    )
