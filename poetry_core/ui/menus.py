"""The dropdowns that list a person's own models and corpora beside the built-in ones."""

from collections.abc import Callable, Iterator
from typing import Any

import gradio as gr

from poetry_core.corpus.download import CORPORA
from poetry_core.text import Text
from poetry_core.ui.controls import Updates
from poetry_core.ui.markup import options
from poetry_core.ui.visit import Visit
from poetry_core.workspace.refs import Ref
from poetry_core.workspace.shelf import Shelf
from poetry_core.workspace.workspace import Workspace

SHIPPED = {
    "tuiqiao": Text("推敲, the shipped poet", "推敲（内置诗人）"),
    "tiny-rnn": Text("Tiny RNN", "小 RNN"),
    "tiny-lstm": Text("Tiny LSTM", "小 LSTM"),
    "tiny-transformer": Text("Tiny Transformer", "小 Transformer"),
}
TINY = ("tiny-rnn", "tiny-lstm", "tiny-transformer")
NETWORKS = {
    "lstm": "LSTM",
    "gru": "GRU",
    "rnn": "RNN",
    "transformer": "Transformer",
    "ngram": "n-gram",
}


def label_of(thing: Ref) -> Text:
    """A model's or a corpus's name, for people."""
    if not thing.own and thing.name in CORPORA:  # only the menu gives the size of its download
        en, zh = CORPORA[thing.name]
        return Text(en.partition(" (")[0], zh.partition("（")[0])
    shipped = None if thing.own else SHIPPED.get(thing.name)
    return shipped or Text(thing.name, thing.name)


class Menus:
    def __init__(self) -> None:
        self._shelves: dict[gr.Dropdown, Callable[[Workspace], Shelf]] = {}

    def __iter__(self) -> Iterator[gr.Dropdown]:
        return iter(self._shelves)

    def of_models(self, **look: Any) -> gr.Dropdown:
        menu = gr.Dropdown(options(SHIPPED), filterable=False, **look)
        self._shelves[menu] = lambda workspace: workspace.models
        return menu

    def of_corpora(self, **look: Any) -> gr.Dropdown:
        menu = gr.Dropdown(options(CORPORA), filterable=False, **look)
        self._shelves[menu] = lambda workspace: workspace.corpora
        return menu

    def _choices(self, workspace: Workspace, menu: gr.Dropdown) -> list[Any]:
        own = self._shelves[menu](workspace).files()
        return [*menu.choices, *((name, str(Ref(name, own=True))) for name in own)]

    def choose(
        self, workspace: Workspace, menu: gr.Dropdown, value: Ref | str | list[str]
    ) -> Updates:
        """Refill a menu and set it. What is not on it gives way to its default."""
        choices = self._choices(workspace, menu)
        listed = [choice for _, choice in choices]
        if isinstance(value, list):
            return {menu: gr.update(choices=choices, value=[v for v in value if v in listed])}
        chosen = str(value) if str(value) in listed else menu.value
        return {menu: gr.update(choices=choices, value=chosen)}

    def refill(self, visit: Visit, *menus: gr.Dropdown) -> Updates:
        """A value is sent only if it has to change, since the person may be choosing another."""
        updates: Updates = {}
        for menu in menus:
            update = self.choose(visit.workspace, menu, visit[menu])[menu]
            if update["value"] == visit[menu]:
                del update["value"]
            updates[menu] = update
        return updates
