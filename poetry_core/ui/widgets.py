"""The two commonest controls. Each has a name, by which its value is saved and restored."""

from collections.abc import Mapping
from typing import Any

import gradio as gr

from poetry_core.text import Text
from poetry_core.ui.markup import options


def one_line(name: str, label: str, value: str = "", **look: Any) -> gr.Textbox:
    return gr.Textbox(value, label=label, max_lines=1, elem_id=name, **look)


def one_of(name: str, label: str, choices: Mapping[str, Text], value: str) -> gr.Radio:
    return gr.Radio(options(choices), value=value, label=label, elem_id=name)
