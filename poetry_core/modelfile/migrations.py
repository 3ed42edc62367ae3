"""Reading model files of earlier formats as the present one."""

from typing import Any

from torch import Tensor

FORMAT_VERSION = 3

# In format 2 each aid is a module, which lengthens two names.
_RENAMED_SINCE_1 = {
    "network.places": "network.places.table",
    "network.shortcut.weight": "network.shortcut.project.weight",
}


def migrate_header(header: dict[str, Any]) -> dict[str, Any]:
    """Most fields that later formats add have defaults that describe an earlier model. But format 1
    had no counts of followers, and could record any architecture for a run of the textbook RNN."""
    config = header["config"]
    if header["format_version"] == 1 and config["plain"]:
        for run in header["runs"]:
            run["recipe"]["arch"] = config["arch"]
    elif header["format_version"] == 1:
        config["without"] = [*config.get("without", ()), "followers"]
    return header


def migrate_tensors(tensors: dict[str, Tensor], version: int) -> dict[str, Tensor]:
    if version == 1:
        return {_RENAMED_SINCE_1.get(name, name): value for name, value in tensors.items()}
    return tensors
