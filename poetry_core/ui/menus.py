"""The lists of models and corpora that one person may choose from."""

import gradio as gr

from poetry_core.corpus.download import CORPORA
from poetry_core.text import Text
from poetry_core.ui.markup import options, t
from poetry_core.workspace.workspace import OWN, Workspace, shipped_models

SHIPPED = {
    "tuiqiao": Text("推敲, the shipped poet", "推敲（内置诗人）"),
    "tiny-rnn": Text("Tiny RNN", "小 RNN"),
    "tiny-lstm": Text("Tiny LSTM", "小 LSTM"),
    "tiny-transformer": Text("Tiny Transformer", "小 Transformer"),
}
Menu = list[tuple[str, str]]


def own_models(workspace: Workspace) -> Menu:
    return [(name, OWN + name) for name in workspace.models.files()]


def all_models(workspace: Workspace | None = None) -> Menu:
    shipped = [(t(*SHIPPED[name]), name) for name in SHIPPED if name in shipped_models()]
    return shipped + (own_models(workspace) if workspace else [])


def all_corpora(workspace: Workspace | None = None) -> Menu:
    return options(CORPORA) + (
        [(name, OWN + name) for name in workspace.corpora.files()] if workspace else []
    )


def keep(menu: Menu, value: str, otherwise: str | None = None) -> dict[str, object]:
    """An update that refills a dropdown, and keeps its value if that is still on the menu."""
    return gr.update(
        choices=menu, value=value if any(value == listed for _, listed in menu) else otherwise
    )
