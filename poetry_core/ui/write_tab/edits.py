"""The title, words and mood belong to one topic. Another topic sets them aside, and a click brings
them back."""

import json

from poetry_core.text import InputError, Text
from poetry_core.ui.controls import Updates
from poetry_core.ui.markup import button, filled_in, tag
from poetry_core.ui.panel import Page, Panel, in_browser
from poetry_core.ui.view import parts
from poetry_core.ui.visit import Visit
from poetry_core.ui.write_tab.controls import EDITS, Controls

_NO_TOPIC = "-"  # for edits that have been written with, though there was no topic
# The browser does this as soon as another topic is typed, and `settle_edits` makes sure of it.
_SET_ASIDE = """(topic, editedFor, ...edits) => {
    const [names, noTopic, unchanged] = [NAMES, NO_TOPIC, { __type__: "update" }];
    if (!editedFor || editedFor === (topic.trim() || noTopic)) return Array(edits.length + 2).fill(unchanged);
    const byName = Object.fromEntries(names.map((name, index) => [name, edits[index] ?? ""]));
    return [edits.some(Boolean) ? JSON.stringify(byName) : unchanged, "", ...edits.map(() => "")];
}""".replace("NAMES", json.dumps(EDITS)).replace("NO_TOPIC", json.dumps(_NO_TOPIC))


def settle_edits(controls: Controls, visit: Visit) -> Updates:
    """Edits belong to the topic that they were copied from, or else first written with."""
    topic, edited_for = visit[controls["topic"]].strip() or _NO_TOPIC, controls["edited_for"]
    edits = {name: visit[controls[name]] for name in EDITS}
    if visit[edited_for] == topic or not any(edits.values()):
        return {}
    if not visit[edited_for]:
        return {edited_for: topic}
    cleared = {controls[name]: "" for name in (*EDITS, "edited_for")}
    return cleared | {controls["set_aside"]: json.dumps(edits)}


class Edits:
    def __init__(self, page: Page, controls: Controls) -> None:
        self.controls = controls
        topic, edited_for = controls["topic"], controls["edited_for"]
        set_aside, edits = controls["set_aside"], [controls[name] for name in EDITS]
        owned = [edited_for, *edits]
        in_browser([topic.change], _SET_ASIDE, [topic, *owned], [set_aside, *owned])
        panel = Panel(page, self.draw, [controls.earlier_edits], [set_aside])
        panel.on([controls.earlier_edits], self.bring_back, reads=[topic, *edits])

    def _set_aside(self, visit: Visit) -> dict[str, str]:
        try:
            values = filled_in(visit[self.controls["set_aside"]], *EDITS)
        except InputError:  # there are none
            return {}
        return {name: value for name, value in zip(EDITS, values, strict=True) if value}

    def draw(self, visit: Visit) -> Updates:
        label = Text("Bring back the last topic's edits", "找回上一个主题的修改")
        offer = (
            tag("div.chips.tools", button(label, "bring-back")) if self._set_aside(visit) else None
        )
        return {self.controls.earlier_edits: parts(offer)}

    def bring_back(self, visit: Visit) -> Updates:
        """What has been typed since stays."""
        controls = self.controls
        updates = {
            controls[name]: visit[controls[name]] or value
            for name, value in self._set_aside(visit).items()
        }
        topic = visit[controls["topic"]].strip()
        return updates | {controls["edited_for"]: topic, controls["set_aside"]: ""}
