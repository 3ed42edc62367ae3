"""Reading model files of earlier formats as the present one."""

from typing import Any

from torch import Tensor

FORMAT_VERSION = 2

# In format 2 each aid is a module, which lengthens two names.
_RENAMED_SINCE_1 = {
    "network.places": "network.places.table",
    "network.shortcut.weight": "network.shortcut.project.weight",
}


def migrate_header(header: dict[str, Any]) -> dict[str, Any]:
    """The fields that format 2 adds have defaults that describe a format 1 model. The exception:
    format 1 could record any architecture for a run that trained the textbook RNN."""
    if header["format_version"] == 1 and header["config"]["plain"]:
        for run in header["runs"]:
            run["recipe"]["arch"] = header["config"]["arch"]
    return header


def migrate_tensors(tensors: dict[str, Tensor], version: int) -> dict[str, Tensor]:
    if version == 1:
        return {_RENAMED_SINCE_1.get(name, name): value for name, value in tensors.items()}
    return tensors
