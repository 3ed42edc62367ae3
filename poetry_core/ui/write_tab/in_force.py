"""Keeping the Write controls true to each other and to the model: what is set in a folded panel is
named in the open, and the start slider shows its character."""

import gradio as gr
from markupsafe import Markup

from poetry_core.prosody.books import BOOKS
from poetry_core.prosody.forms import COUPLET, named_form
from poetry_core.text import Text
from poetry_core.ui.controls import Updates, default
from poetry_core.ui.desk.patterns import show_pattern
from poetry_core.ui.markup import button, hint, joined, tag
from poetry_core.ui.panel import Page, Panel, in_browser
from poetry_core.ui.view import parts
from poetry_core.ui.visit import Visit
from poetry_core.ui.write_tab.controls import EXAMPLE_TEMPLATE, MANNERS, Controls, manner_menu

_FOLDED = {
    "tune": Text("form, in place of the sliders:", "体裁（代替句式滑块）："),
    "template": Text("template, in place of the sliders:", "模板（代替句式滑块）："),
    "reply": Text("in the form and rhymes of:", "次韵："),
    "acrostic": Text("acrostic:", "藏字："),
    "rhyme": Text("rhyme:", "韵："),
    "book": Text("rhyme book:", "韵书："),
    "manner": Text("manner:", "风格："),
    "seed": Text("seed:", "种子："),
}
_NAMED_VALUES = {"book": BOOKS, "manner": MANNERS}
_SHOWN = 16  # characters of each


def _about(form: str) -> Markup | None:
    if form == COUPLET:
        return hint(
            "Give the upper line under “Start with” to have it answered, or leave that blank to get both lines.",
            "在“起句”里写上联，即对出下联；留空则上下联都写。",
        )
    return show_pattern(named_form(form)) if form else None


def _chip(name: str, value: str) -> Markup:
    shown = _NAMED_VALUES.get(name, {}).get(value, value[:_SHOWN])
    return button(joined(_FOLDED[name], shown, "×", between=" "), "clear", name)


class InForce:
    def __init__(self, page: Page, controls: Controls) -> None:
        self.controls = controls
        self.openings = gr.Textbox(visible=False)
        folded = [controls[name] for name in _FOLDED]
        slider, start = controls["opening"], controls["start"]
        panel = Panel(page, self.draw, [controls.in_force, controls.pattern], folded)
        panel.on([controls.in_force], self.clear)
        panel.on([controls["length"].input, controls["count"].input], self.use_sliders)
        # The slider and the box keep in step in the browser, where dragging has no round trip.
        scrub = "(rank, openings) => [...openings][rank - 1] ?? ''"
        follow = "(start, openings) => tuiqiao.showOpening(start, openings)"
        in_browser([slider.input], scrub, [slider, self.openings], [start])
        in_browser([start.change, self.openings.change], follow, [start, self.openings], [slider])

    def draw(self, visit: Visit) -> Updates:
        controls, model = self.controls, visit.model
        values = {name: visit[controls[name]].strip() for name in _FOLDED}
        manner = gr.update(choices=manner_menu(model.config.manners))
        if values["manner"] not in ("", *model.config.manners):
            manner["value"] = values["manner"] = ""
        chips = [
            _chip(name, value) for name, value in values.items() if value != default(controls[name])
        ]
        return {
            controls.in_force: parts(tag("div.chips", chips) if chips else None),
            controls.pattern: parts(_about(visit[controls["tune"]])),
            controls["opening"]: gr.update(maximum=max(len(model.openings), 1)),
            controls["manner"]: manner,
            self.openings: model.openings,
        }

    def clear(self, visit: Visit) -> Updates:
        if visit.click.value not in _FOLDED:
            return {}
        control = self.controls[visit.click.value]
        return {control: default(control)}

    def use_sliders(self, visit: Visit) -> Updates:
        """A template that the person typed is theirs to remove."""
        tune, template = self.controls["tune"], self.controls["template"]
        is_theirs = visit[template].strip("_") and visit[template] != EXAMPLE_TEMPLATE
        return {tune: ""} if is_theirs else {tune: "", template: ""}
