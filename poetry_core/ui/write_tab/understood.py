"""What was made of the topic: shown as it is typed, open to edits, and followed by the controls."""

from markupsafe import Markup

from poetry_core.poem.record import FORMS
from poetry_core.prosody.tunes import find_tune
from poetry_core.text import InputError, Text
from poetry_core.ui.controls import Updates, is_listed
from poetry_core.ui.markup import button, hint, html, notice, tag
from poetry_core.ui.panel import Page, Panel, in_browser
from poetry_core.ui.view import parts
from poetry_core.ui.visit import Visit
from poetry_core.ui.write_tab.controls import EDITS, MANNERS, MOODS, WORD_LISTS, Controls
from poetry_core.workspace.benches import Bench, Heard
from poetry_core.writing.brief import Brief, understand
from poetry_core.writing.request import Request

_QUATRAIN = 4  # lines
_NO_TOPIC = "-"  # for edits that have been written with, though there was no topic


def _brief(controls: Controls, visit: Visit) -> Brief:
    asked = {name: visit[controls[name]] for name in ("topic", "acrostic", *EDITS)}
    asked |= {name: tuple(asked[name].split()) for name in WORD_LISTS}
    return understand(Request(**asked))


def _settled_edits(controls: Controls, visit: Visit) -> Updates:
    """Edits belong to the topic that they were made for or, if there was none, to the next."""
    topic, edited_for = visit[controls["topic"]].strip() or _NO_TOPIC, controls["edited_for"]
    edits = [controls[name] for name in EDITS]
    if visit[edited_for] not in ("", topic):
        return dict.fromkeys([edited_for, *edits], "")
    if not visit[edited_for] and any(visit[edit] for edit in edits):
        return {edited_for: topic}
    return {}


def _listed_name(form: str, controls: Controls) -> str:
    """A topic may call a tune by any of its names, and the menu by one."""
    tune = find_tune(form)
    if tune is None:
        return form
    is_variant = tune != find_tune(tune.name) and is_listed(controls["tune"], tune.label)
    return tune.label if is_variant else tune.name


def follow_the_topic(bench: Bench, controls: Controls, visit: Visit) -> Updates:
    """A new topic's form or acrostic goes into the controls, and the last topic's comes out. After
    that the controls have the last word."""
    topic = visit[controls["topic"]].strip()
    edits = _settled_edits(controls, visit)
    values: dict[str, str | int] = {}
    if visit.click.act == "example":  # it has just set every one of these controls
        bench.heard = Heard()
    last = bench.heard
    if topic != last.topic:
        brief = _brief(controls, visit.after(edits))
        bench.heard = heard = Heard(
            topic, _listed_name(brief.settings.form, controls), brief.settings.acrostic
        )
        for name, set_before in (("tune", last.form), ("acrostic", last.acrostic)):
            if set_before and visit[controls[name]] == set_before:
                values[name] = ""
        if heard.acrostic:
            values["acrostic"] = heard.acrostic
        if len(heard.acrostic) > _QUATRAIN:
            values["count"] = 2 * _QUATRAIN
        if shape := FORMS.get(heard.form):
            values |= {"tune": "", "length": shape[0], "count": len(shape)}
        elif heard.form:
            values["tune"] = heard.form
    return edits | {controls[name]: value for name, value in values.items()}


def _show(brief: Brief) -> Markup:
    manner = brief.settings.manner
    found: dict[Text, Text | str] = {
        Text("Title", "题目"): brief.title,
        Text("Words", "主题词"): " ".join(brief.words),
        Text("Mood", "情调"): MOODS[brief.mood] if brief.mood else "",
        Text("Include", "要用"): " ".join(brief.include),
        Text("Avoid", "避用"): " ".join(brief.avoid),
        Text("Form", "体裁"): brief.settings.form,
        Text("Acrostic", "藏头"): brief.settings.acrostic,
        Text("Upper line", "上联"): brief.settings.start,
        Text("Rhyme", "韵"): brief.settings.rhyme,
        Text("Manner", "风格"): MANNERS.get(manner, manner) if manner else "",
    }
    items = [
        tag("span", tag("span.hint", label), " ", value) for label, value in found.items() if value
    ]
    edit = button(Text("Edit", "修改"), "edit", style="link")
    return html(tag("div.understood", items, edit), notice(brief.note) if brief.note else None)


class Understood:
    def __init__(self, page: Page, controls: Controls) -> None:
        self.controls = controls
        topic, edited_for = controls["topic"], controls["edited_for"]
        edits = [controls[name] for name in EDITS]
        # The browser clears old edits as soon as another topic is typed; Write makes sure of it.
        in_browser([edit.input for edit in edits], "(topic) => topic.trim()", [topic], [edited_for])
        clear = """(topic, ...edits) => {
            const isStale = edits[0] && edits[0] !== (topic.trim() || "NO_TOPIC");
            return edits.map(() => (isStale ? "" : { __type__: "update" }));
        }""".replace("NO_TOPIC", _NO_TOPIC)
        in_browser([topic.change], clear, [topic, edited_for, *edits], [edited_for, *edits])
        shown = controls.understood
        panel = Panel(page, self.draw, [shown], [topic, controls["acrostic"], *edits])
        panel.on([shown], self.edit)

    def draw(self, visit: Visit) -> Updates:
        controls, shown = self.controls, None
        if any(visit[controls[name]].strip() for name in ("topic", *EDITS)):
            try:
                shown = _show(_brief(controls, visit))
            except InputError as error:  # said quietly, as the person may be in mid-word
                shown = hint(*error.text)
        return {controls.understood: parts(shown)}

    def edit(self, visit: Visit) -> Updates:
        """Put what was understood into the boxes, which opens their panel."""
        controls = self.controls
        brief = _brief(controls, visit)
        return {
            controls["title"]: brief.title,
            controls["words"]: " ".join(brief.words),
            controls["mood"]: brief.mood or "any",
            controls["edited_for"]: visit[controls["topic"]].strip(),
        }
