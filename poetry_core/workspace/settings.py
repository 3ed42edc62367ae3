"""What a person left in the app's controls, by each control's name."""

from typing import Any

from poetry_core.text import InputError
from poetry_core.workspace import documents
from poetry_core.workspace.workspace import Workspace

_FILE = "settings.json"
_LONGEST = 500_000  # characters in all; the browser holds back any one value over a fifth of that


def load(workspace: Workspace) -> dict[str, Any]:
    """The values came from a browser, so they may be anything."""
    return documents.load(workspace.file(_FILE), dict)


def update(workspace: Workspace, changes: dict[str, Any]) -> None:
    with workspace.lock(_FILE):
        settings = load(workspace) | changes
        if len(documents.encode(settings)) > _LONGEST:
            raise InputError("The settings are too long to keep.", "设置内容太长，无法保存。")
        documents.save(workspace.file(_FILE), settings)
