"""What was made of the topic: shown as it is typed, and open to edits."""

from dataclasses import replace

from markupsafe import Markup

from poetry_core.text import InputError, Text
from poetry_core.ui.controls import Updates
from poetry_core.ui.markup import button, hint, html, notice, tag
from poetry_core.ui.panel import Page, Panel
from poetry_core.ui.view import parts
from poetry_core.ui.visit import Visit
from poetry_core.ui.write_tab.controls import EDITS, MANNERS, MOODS, WORD_LISTS, Controls
from poetry_core.writing.brief import Brief, understand
from poetry_core.writing.request import Request
from poetry_core.writing.wishes import Settings


def _brief(controls: Controls, visit: Visit) -> Brief:
    asked = {name: visit[controls[name]] for name in ("topic", "acrostic", *EDITS)}
    asked |= {name: tuple(asked[name].split()) for name in WORD_LISTS}
    brief = understand(Request(**asked))
    is_followed = asked["topic"].strip() == visit[controls["followed"]]  # then the controls say
    return replace(brief, settings=Settings()) if is_followed else brief


def _show(brief: Brief) -> Markup:
    manner = brief.settings.manner
    found: dict[Text, Text | str] = {
        Text("Title", "题目"): brief.title,
        Text("Words", "主题词"): " ".join(brief.words),
        Text("Mood", "情调"): MOODS[brief.mood] if brief.mood else "",
        Text("Include", "要用"): " ".join(brief.include),
        Text("Avoid", "避用"): " ".join(brief.avoid),
        Text("Form", "体裁"): brief.settings.form,
        Text("Acrostic", "藏字"): brief.settings.acrostic,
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
        read = [controls[name] for name in ("topic", "followed", "acrostic", *EDITS)]
        Panel(page, self.draw, [controls.understood], read).on([controls.understood], self.edit)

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
        visit.answer.reveal = "edits"  # on a phone, it is far below
        return {
            controls["title"]: brief.title,
            controls["words"]: " ".join(brief.words),
            controls["mood"]: brief.mood or "any",
            controls["edited_for"]: visit[controls["topic"]].strip(),
        }
