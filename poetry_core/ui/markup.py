"""Both languages and safe HTML.

The server never learns a visitor's language. It sends both: HTML holds a span for each and the
stylesheet hides one, plot text holds both around a separator, and widget labels go through gr.I18n.
"""

import html as entities
import json
from collections.abc import Iterable, Mapping

import gradio as gr
from markupsafe import Markup, escape

from poetry_core.poem.script import as_typed
from poetry_core.text import InputError, Text

_SEPARATOR = "\u241f"  # assets/page.js splits text here
_label_keys: dict[Text, str] = {}

Child = str | Text | int | None | Iterable["Child"]


def _written(child: Child) -> str:
    if child is None:
        return ""
    if isinstance(child, Text):
        return (
            f'<span class="en">{escape(child.en)}</span><span class="zh">{escape(child.zh)}</span>'
        )
    if isinstance(child, str | int):
        return escape(child)
    return "".join(map(_written, child))


def html(*children: Child) -> Markup:
    """Any string that is not Markup already is escaped."""
    return Markup(_written(children))


def tag(selector: str, *children: Child, **attributes: str | Text | int | None) -> Markup:
    """`tag("p.hint", …, data_at=3)` is `<p class="hint" data-at="3">…</p>`. An attribute may be a
    Text, of which the browser keeps its own language."""
    name, *classes = selector.split(".")
    opening = name
    for key, value in ({"class": " ".join(classes) or None} | attributes).items():
        if value is not None:
            opening += f' {key.replace("_", "-")}="{escape(both(value))}"'
    return Markup(f"<{opening}>{_written(children)}</{name}>")


def both(text: Text | str | int) -> str:
    return _SEPARATOR.join(text) if isinstance(text, Text) else str(text)


def joined(*pieces: Text | str, between: str = " · ") -> Text:
    """Empty pieces are left out."""
    texts = [piece if isinstance(piece, Text) else Text(piece, piece) for piece in pieces if piece]
    return Text(between.join(text.en for text in texts), between.join(text.zh for text in texts))


def button(
    label: Child,
    act: str,
    value: str | int = "",
    style: str = "chip",
    **attributes: str | Text | None,
) -> Markup:
    """A click sends `act` and `value` to the view's handler."""
    return tag(
        f"button.{style}", label, type="button", data_act=act, data_value=value, **attributes
    )


def field(name: str, label: Text, value: str = "") -> Markup:
    return tag("label.field", tag("span", label), tag("input", name=name, value=value))


def form(act: str, submit: Text, *fields: Markup, subject: str | None = None) -> Markup:
    """Submitting it sends `act`, with the fields as JSON; `filled_in` reads them."""
    send = tag("button.chip", submit, type="submit")
    return tag("form.fields", fields, send, data_act=act, data_subject=subject, autocomplete="off")


def filled_in(sent: str, *names: str) -> list[str]:
    """What a form's fields hold. It comes from the browser, so it may be anything."""
    try:
        fields = json.loads(sent)
        return [" ".join(as_typed(fields[name]).split()) for name in names]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise InputError("That could not be read. Try again.", "未能读取，请重试。") from None


def fold(key: str, summary: Child, *children: Child, style: str = "fold") -> Markup:
    """It stays open from one drawing to the next, for as long as its key is the same."""
    return tag(f"details.{style}", tag("summary", summary), children, data_key=key)


def pager(act: str, page: int, size: int, total: int) -> Markup | None:
    """`page` counts from 0."""
    if total <= size:
        return None
    first, last = page * size + 1, min((page + 1) * size, total)
    back, on = Text("Previous", "上一页"), Text("Next", "下一页")
    return tag(
        "div.chips.pager",
        button(back, act, max(page - 1, 0), disabled=flag(page == 0)),
        tag("span.hint", f"{first:,}–{last:,} / {total:,}"),
        button(on, act, page + 1, disabled=flag(last == total)),
    )


def pressed(is_on: bool) -> str:
    """For aria-pressed."""
    return "true" if is_on else "false"


def flag(is_on: bool) -> str | None:
    """For an attribute that is either there or not, such as `disabled`."""
    return "" if is_on else None


def hint(en: str, zh: str) -> Markup:
    return tag("p.hint", Text(en, zh))


def heading(en: str, zh: str) -> Markup:
    return tag("h3", Text(en, zh))


def source_line(*pieces: Text | str) -> Markup:
    """What a result was made from."""
    return tag("p.hint.source", joined(*pieces))


def notice(message: Text, *more: Child, reveal: bool = False) -> Markup:
    """With `reveal`, the browser scrolls to it."""
    return tag("div.notice", message, more, role="status", data_reveal=flag(reveal))


def table(header: Iterable[Child], rows: Iterable[Iterable[Child]]) -> Markup:
    head = tag("tr", (tag("th", cell) for cell in header))
    body = (tag("tr", (tag("td", cell) for cell in row)) for row in rows)
    return tag("div.scroll", tag("table", head, body), tabindex=0)


def meter(share: float) -> Markup:
    return tag("span.meter", tag("span", style=f"width:{100 * min(max(share, 0), 1):.1f}%"))


def plotted(text: Text | str) -> str:
    """Text for a figure, where plotly would otherwise render tags. It knows no entity for quotes."""
    return entities.escape(both(text), quote=False)


def t(en: str, zh: str) -> str:
    """A widget's label."""
    key = _label_keys.setdefault(Text(en, zh), f"t{len(_label_keys)}")
    return str(gr.I18n()(key))


def options(names: Mapping[str, Text]) -> list[tuple[str, str]]:
    return [(t(*label), value) for value, label in names.items()]


def translations() -> gr.I18n:
    return gr.I18n(
        en={key: text.en for text, key in _label_keys.items()},
        zh={key: text.zh for text, key in _label_keys.items()},
    )
