"""From a config to a network."""

from functools import lru_cache
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from poetry_core.models.config import NetworkConfig
from poetry_core.models.network import Network
from poetry_core.models.textbook import TextbookNetwork


def make_network(config: NetworkConfig, size: int) -> Network | TextbookNetwork:
    """`size` is the vocabulary's. An n-gram model is not made but counted: see ngram.py."""
    return TextbookNetwork(config, size) if config.plain else Network(config, size)


class _NoNoise(TorchFunctionMode):
    """Skips nn.init.normal_, which on the meta device spends a second importing the compiler."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return None if func is torch.nn.init.normal_ else func(*args, **kwargs or {})


@lru_cache(maxsize=256)
def count_parameters(config: NetworkConfig, size: int) -> int:
    """Tensors on the meta device have shapes and no data, so a limit can be checked before any
    memory is spent."""
    if config.arch == "ngram":
        return 0
    with torch.device("meta"), _NoNoise():
        return sum(parameter.numel() for parameter in make_network(config, size).parameters())
