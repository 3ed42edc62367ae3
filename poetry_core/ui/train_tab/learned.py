"""What Learn my style has learned: the poet's own words, and one seed before and after."""

import re

import gradio as gr
from markupsafe import Markup

from poetry_core.text import InputError, Text
from poetry_core.ui.controls import Updates
from poetry_core.ui.markup import Child, button, heading, hint, source_line, tag
from poetry_core.ui.menus import label_of
from poetry_core.ui.panel import Page, Panel
from poetry_core.ui.train_tab.trying import offer_to_write, write_with
from poetry_core.ui.view import parts, view
from poetry_core.ui.visit import Visit
from poetry_core.workspace.jobs import Heat
from poetry_core.workspace.refs import DEFAULT_MODEL, Ref
from poetry_core.writing.writer import Written, before_and_after

_WORDS = 24  # shown


def _fine_tuned(heat: Heat) -> Ref | None:
    """The model of a single run that went on from another, once it has ended."""
    if len(heat.jobs) != 1 or heat.is_active:
        return None
    (job,) = heat.jobs
    return job.model if job.base and job.has_model and job.run else None


def _base(visit: Visit, heat: Heat) -> Ref:
    """The model that the run started from, if that is known and still there."""
    (job,) = heat.jobs
    if not job.base or job.resumes:
        return DEFAULT_MODEL
    try:
        visit.workspace.model_path(job.base)
    except InputError:
        return DEFAULT_MODEL
    return job.base


def _marked(line: str, words: list[str]) -> list[Child]:
    pieces = re.split(f"({'|'.join(map(re.escape, words))})", line) if words else [line]
    return [tag("mark", piece) if piece in words else piece for piece in pieces]


def _slip(label: Text, written: Written, words: list[str]) -> Markup:
    poem = written.poem
    lines = (
        tag("div", _marked(line, words), mark)
        for line, mark in zip(poem.lines, poem.marks, strict=True)
    )
    verse = tag("div.verse", tag("b", poem.title), lines, lang="zh")
    return tag("div.paper", tag("p.hint", label), verse)


class Learned:
    """It is a panel of its own, so that a run's ending is not kept waiting for the two poems."""

    def __init__(self, page: Page, ending: gr.Textbox) -> None:
        self.page, self.view = page, view("learned")
        self.seed = gr.Number(1, visible=False)
        panel = Panel(page, self.draw, [self.view], [ending, self.seed], lane="writing")
        panel.on([self.view], self.click)

    def click(self, visit: Visit) -> Updates:
        if visit.click.act == "use":
            return write_with(self.page, visit)
        return {self.seed: visit[self.seed] + 1}

    def draw(self, visit: Visit) -> Updates:
        workspace = visit.workspace
        heat = self.page.trainer.heat(workspace)
        name = _fine_tuned(heat)
        if not name or not (style := workspace.model(name).style):
            return {self.view: []}
        base, seed = _base(visit, heat), visit[self.seed]
        before, after = before_and_after(workspace.model(base), workspace.model(name), seed)
        words = style.words
        shown = tag(
            "div",
            heading("What it learned from your poems", "它从你的诗里学到了什么"),
            tag("p.tokens", (tag("span.token", word) for word in words[:_WORDS]), lang="zh"),
            hint(
                "It now leans toward your subjects and words, such as these. Below is one seed with no topic, before and after; your words are marked.",
                "它现在偏爱你的题材和用词，例如上面这些。下面是同一个种子、不给题目时，学习前后写的诗；你的用词已标出。",
            ),
            tag(
                "div.chips.tools",
                offer_to_write(name),
                button(Text("Another pair", "再看一对"), "again"),
            ),
            tag(
                "div.before-and-after",
                _slip(Text("Before", "学习之前"), before, words),
                _slip(Text("After", "学习之后"), after, words),
            ),
            source_line(label_of(base), label_of(name), Text(f"seed {seed}", f"种子 {seed}")),
        )
        return {self.view: parts(shown)}
