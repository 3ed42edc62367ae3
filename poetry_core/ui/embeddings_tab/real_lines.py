"""Real lines that have what the map is searched for. It is a panel of its own, so that the map goes
on working while the Tang poems are downloaded."""

import gradio as gr
from markupsafe import Markup

from poetry_core.precedents.search import search
from poetry_core.text import InputError, Text
from poetry_core.ui.controls import Updates
from poetry_core.ui.embeddings_tab.shared import chosen_space
from poetry_core.ui.markup import button, heading, hint, html, tag
from poetry_core.ui.panel import Page, Panel
from poetry_core.ui.view import parts
from poetry_core.ui.visit import Visit
from poetry_core.workspace import vectors
from poetry_core.workspace.refs import Ref

_QUOTED = 6
_TANG = Ref("tang")
_MORE = button(Text("Download the Tang poems for more lines", "下载全唐诗，查看更多诗句"), "fetch")


def _precedents(visit: Visit, phrase: str) -> list[Markup]:
    try:
        found = search(phrase, visit.workspace.corpora_to_search(), count=_QUOTED).precedents
    except InputError:  # vectors built from prose have tokens that no verse can hold
        return []
    return [
        tag("li", each.line[:60], " ", tag("small.hint", each.poem.author, " ", each.title[:14]))
        for each in found
    ]


def _quotations(visit: Visit, phrase: str, source: str) -> Markup:
    """Built vectors quote the text that they were built from, if it has the phrase."""
    is_built = source not in vectors.OF_THE_MODEL
    sentences = vectors.built(visit.workspace).routes.sentences if is_built else []
    own = [tag("li", line[:60]) for line in sentences if phrase in line]
    if lines := own[:_QUOTED] or _precedents(visit, phrase):
        return tag("ul.preview", lines, lang="zh")
    return hint("No poem here has it.", "现有的诗里没有找到。")


class RealLines:
    def __init__(self, page: Page, view: gr.HTML, search: gr.Textbox, source: gr.Dropdown) -> None:
        self.view, self.search, self.source = view, search, source
        Panel(page, self.draw, [view], [search, source]).on([view], self.download)

    def download(self, visit: Visit) -> None:
        visit.workspace.corpus_path(_TANG, visit.progress)

    def draw(self, visit: Visit) -> Updates:
        try:
            space, _ = chosen_space(visit, self.source)
            phrase, *_ = space.words(visit[self.search][:40]) or space.tokens
        except InputError:  # the map gives the reason
            return {self.view: []}
        shown = html(
            heading(f"{phrase} in real lines", f"用到“{phrase}”的诗句"),
            _quotations(visit, phrase, visit[self.source]),
            _MORE if visit.workspace.needs_download(_TANG) else None,
        )
        return {self.view: parts(shown)}
