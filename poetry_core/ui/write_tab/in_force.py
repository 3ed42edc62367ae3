"""Keeping the Write controls true to each other and to the model: what is set in a folded panel is
named in the open, and the start slider shows its character."""

import gradio as gr
from markupsafe import Markup

from poetry_core.prosody.forms import COUPLET, named_form
from poetry_core.text import Text
from poetry_core.ui.controls import Updates
from poetry_core.ui.desk.patterns import show_pattern
from poetry_core.ui.markup import button, hint, joined, tag
from poetry_core.ui.panel import Page, Panel, in_browser
from poetry_core.ui.view import parts
from poetry_core.ui.visit import Visit
from poetry_core.ui.write_tab.controls import EXAMPLE_TEMPLATE, Controls, manner_menu

_FOLDED = {
    "tune": Text("form, in place of the sliders:", "体裁（代替句式滑块）："),
    "template": Text("template, in place of the sliders:", "模板（代替句式滑块）："),
    "reply": Text("in the form and rhymes of:", "次韵："),
    "acrostic": Text("acrostic:", "藏字："),
    "rhyme": Text("rhyme:", "韵："),
    "seed": Text("seed:", "种子："),
}
_SHOWN = 16  # characters of each


def _about(form: str) -> Markup | None:
    if form == COUPLET:
        return hint(
            "Give the upper line under “Start with” to have it answered, or leave that blank to get both lines.",
            "在“起句”里写上联，即对出下联；留空则上下联都写。",
        )
    return show_pattern(named_form(form)) if form else None


class InForce:
    def __init__(self, page: Page, controls: Controls) -> None:
        self.controls = controls
        self.openings = gr.Textbox(visible=False)
        folded = [controls[name] for name in _FOLDED]
        slider, start, manner = controls["opening"], controls["start"], controls["manner"]
        panel = Panel(
            page, self.draw, [controls.in_force, controls.pattern], folded, reads=[manner]
        )
        panel.on([controls.in_force], self.clear)
        panel.on([controls["length"].input, controls["count"].input], self.use_sliders)
        # The slider and the box keep in step in the browser, where dragging has no round trip.
        scrub = "(rank, openings) => [...openings][rank - 1] ?? ''"
        follow = "(start, openings) => tuiqiao.showOpening(start, openings)"
        in_browser([slider.input], scrub, [slider, self.openings], [start])
        in_browser([start.change, self.openings.change], follow, [start, self.openings], [slider])

    def draw(self, visit: Visit) -> Updates:
        controls, model = self.controls, visit.model
        chips = [
            button(joined(label, value[:_SHOWN], "×", between=" "), "clear", name)
            for name, label in _FOLDED.items()
            if (value := visit[controls[name]].strip())
        ]
        manner = gr.update(choices=manner_menu(model.config.manners))
        if visit[controls["manner"]] not in ("", *model.config.manners):
            manner["value"] = ""
        return {
            controls.in_force: parts(tag("div.chips", chips) if chips else None),
            controls.pattern: parts(_about(visit[controls["tune"]])),
            controls["opening"]: gr.update(maximum=max(len(model.openings), 1)),
            controls["manner"]: manner,
            self.openings: model.openings,
        }

    def clear(self, visit: Visit) -> Updates:
        return {self.controls[visit.click.value]: ""} if visit.click.value in _FOLDED else {}

    def use_sliders(self, visit: Visit) -> Updates:
        """A template that the person typed is theirs to remove."""
        tune, template = self.controls["tune"], self.controls["template"]
        return {tune: ""} | ({template: ""} if visit[template] == EXAMPLE_TEMPLATE else {})
