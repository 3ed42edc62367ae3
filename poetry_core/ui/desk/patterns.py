"""The lists of forms, tunes and rhyme books, and a form's pattern."""

from typing import Any

import gradio as gr
from markupsafe import Markup

from poetry_core.poem.record import FORMS
from poetry_core.poem.script import simplified
from poetry_core.prosody.books import BOOKS
from poetry_core.prosody.forms import EITHER, LEVEL, OBLIQUE, OTHER_FORMS, TONE_NAMES, UNKNOWN, Form
from poetry_core.prosody.tunes import Tune, aliases_of, patterns_of, tunes
from poetry_core.text import Text
from poetry_core.ui.markup import hint, html, options, t, tag
from poetry_core.writing.request import Request

MARKS = {
    LEVEL: ("○", TONE_NAMES[LEVEL]),
    OBLIQUE: ("●", TONE_NAMES[OBLIQUE]),
    EITHER: ("◐", Text("several readings", "多音")),
    UNKNOWN: ("?", Text("unknown", "未收")),
}
_IN_ENGLISH = {
    "五绝": "quatrain, five a line",
    "七绝": "quatrain, seven a line",
    "五律": "eight lines of five",
    "七律": "eight lines of seven",
    "对联": "couplet",
    "古绝": "old-style quatrain",
    "排律": "extended regulated verse",
    "律句": "a single line",
}
_COMMON_BLOCK = range(0x4E00, 0xA000)
_COMMON_VARIANT = 10  # Song ci


def _entries(usual: Tune) -> list[tuple[str, str]]:
    """A label and a value: for the tune, and for each other pattern of it that has a
    name or was much used."""
    names = " ".join(dict.fromkeys(aliases_of(usual)))
    label = f"{usual.name} · {usual.length}字"
    entries = [(f"{label} · {names}" if names else label, usual.name)]
    for tune in patterns_of(usual):
        if tune != usual and (tune.names or tune.poems >= _COMMON_VARIANT):
            own_names = " ".join(tune.names) or "又一体"
            entries.append((f"{tune.label} · {tune.length}字 · {own_names}", tune.label))
    return entries


def form_menu() -> list[tuple[str, str]]:
    """Common ones first. A dropdown searches its labels, so they hold a tune's other names."""
    menu = [(t(f"{name} · {_IN_ENGLISH[name]}", name), name) for name in (*FORMS, *OTHER_FORMS)]
    for usual in tunes().values():
        menu += _entries(usual)
    return menu


def book_menu(name: str, **look: Any) -> gr.Dropdown:
    label = t("Rhyme book", "韵书")
    return gr.Dropdown(options(BOOKS), value=Request.book, label=label, elem_id=name, **look)


def simplifications() -> dict[str, str]:
    """For each other form of a character in the menu, that character. The browser replaces them
    in what is typed, so 憶江南 finds 忆江南."""
    listed = set("".join(label for label, _ in form_menu()))
    characters = [chr(code) for code in _COMMON_BLOCK]
    pairs = zip(characters, simplified(" ".join(characters)).split(), strict=True)
    return {other: plain for other, plain in pairs if plain in listed and other not in listed}


def _stanzas(form: Form, tune: Tune) -> list[list[Markup]]:
    rhyming = {position for rhyme in tune.rhymes for position in rhyme}
    stanzas: list[list[Markup]] = [[]]
    for line, tones in enumerate(form.split(tune.pattern)):
        if line in form.breaks:
            stanzas.append([])
        *signs, last = (MARKS[tone][0] for tone in tones)
        end = tag("u", last) if form.ends[line] in rhyming else last
        stanzas[-1].append(tag("span.clause", signs, end, form.stops[line]))
    return stanzas


def show_pattern(form: Form) -> Markup:
    if not form.tune:
        lengths = " ".join(map(str, form.shape))
        return hint(f"{form.name} has lines of {lengths}.", f"{form.name}各句字数：{lengths}。")
    legend = hint(
        f"{form.name}, {form.tune.length} characters. ○ level, ● oblique, ◐ either; a rhyme is underlined.",
        f"{form.name}，{form.tune.length} 字。○ 平，● 仄，◐ 可平可仄；画线的是韵脚。",
    )
    stanzas = (tag("p", clauses) for clauses in _stanzas(form, form.tune))
    return html(tag("div.pattern", stanzas), legend)
