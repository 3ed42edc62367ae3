"""What happens inside a network as it reads. torch's fused kernels keep their gates to themselves,
so the equations are worked here in the open; tests hold them equal to what torch computes."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor, nn

from poetry_core.modelfile.model import Model
from poetry_core.models.batch import Batch, make_batch
from poetry_core.models.cores import Block, Transformer
from poetry_core.models.network import EVERYWHERE, Network
from poetry_core.models.textbook import TextbookNetwork
from poetry_core.poem.record import FORMS, LOST, split_like
from poetry_core.poem.script import HAN, typed
from poetry_core.text import InputError

LONGEST_TEXT = 56


class Trace(NamedTuple):
    """Step t reads `read[t]` and predicts `targets[t]`."""

    read: list[str]
    targets: str
    inputs: Tensor  # [steps, embedding]
    # For each layer, by name: [steps, hidden], but "attention" is [heads, steps, steps].
    layers: list[dict[str, Tensor]]


class Opening(NamedTuple):
    """A typed phrase as the start of a whole poem."""

    lines: tuple[str, ...]  # padded with □
    text: str  # its own characters
    form: str  # the form that the model is told; empty where the lines are as they were typed


def _likely_form(pieces: list[str]) -> str:
    """Punctuation may stand after any whole line, or be left out; it makes no difference."""
    length = len("".join(pieces))
    marks = list(accumulate(map(len, pieces[:-1])))
    possible = [
        name
        for name, shape in FORMS.items()
        if length <= sum(shape) and all(mark % shape[0] == 0 for mark in marks)
    ]

    def strain(name: str) -> tuple[bool, bool, bool]:
        size = FORMS[name][0]
        return length != sum(FORMS[name]), length % size != 0, length > size

    return min(possible, key=strain, default="")


def as_opening(text: str, form: str = "") -> Opening:
    pieces = re.findall(f"[{HAN}]+", typed(text))
    whole = "".join(pieces)
    most = sum(FORMS[form]) if form else LONGEST_TEXT
    if not 2 <= len(whole) <= most:
        raise InputError(
            f"Type from 2 to {most} Chinese characters.", f"请输入 2 至 {most} 个汉字。"
        )
    form = form or _likely_form(pieces)
    if not form:
        return Opening(tuple(pieces), whole, "")
    shape = FORMS[form]
    return Opening(split_like(whole.ljust(sum(shape), LOST), shape), whole, form)


def _recurrent_layer(core: nn.RNNBase, layer: int, inputs: Tensor) -> dict[str, Tensor]:
    w_x, w_h, b_x, b_h = (
        getattr(core, f"{name}_l{layer}")
        for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    hidden = cell = torch.zeros(core.hidden_size)
    steps = []
    for x in inputs:
        from_input, from_memory = w_x @ x + b_x, w_h @ hidden + b_h
        if isinstance(core, nn.LSTM):
            i, f, g, o = (from_input + from_memory).chunk(4)
            step = {
                "forget": f.sigmoid(),
                "input": i.sigmoid(),
                "candidate": g.tanh(),
                "output": o.sigmoid(),
            }
            cell = step["cell"] = step["forget"] * cell + step["input"] * step["candidate"]
            hidden = step["output"] * cell.tanh()
        elif isinstance(core, nn.GRU):
            (r_x, z_x, n_x), (r_h, z_h, n_h) = from_input.chunk(3), from_memory.chunk(3)
            step = {"reset": (r_x + r_h).sigmoid(), "update": (z_x + z_h).sigmoid()}
            step["candidate"] = (n_x + step["reset"] * n_h).tanh()
            hidden = (1 - step["update"]) * step["candidate"] + step["update"] * hidden
        else:
            step = {"from_input": from_input, "from_memory": from_memory}
            hidden = (from_input + from_memory).tanh()
        steps.append(step | {"hidden": hidden})
    return {name: torch.stack([step[name] for step in steps]) for name in steps[0]}


def _attention_layers(core: Transformer, inputs: Tensor) -> list[dict[str, Tensor]]:
    stream, layers = core.stream_of(inputs[None]), []
    for block in core.blocks:
        assert isinstance(block, Block)
        weights, _ = block.attend(stream, None)
        stream, _ = block(stream, None)
        layers.append({"attention": weights[0], "hidden": stream[0]})
    return layers


def _core_inputs(network: Network | TextbookNetwork, batch: Batch) -> Tensor:
    if isinstance(network, Network):
        return network.inputs(batch, EVERYWHERE, network.characters()).core
    inputs: Tensor = network.embedding(batch.tokens[:, :-1])
    return inputs


def _with_core(model: Model) -> Network | TextbookNetwork:
    if not isinstance(model.network, Network | TextbookNetwork):
        raise InputError(
            "An n-gram model has no network inside: it only looks up counts.",
            "n-gram 模型里没有神经网络，它只查计数表。",
        )
    return model.network


@torch.no_grad()
def trace(model: Model, text: str) -> Trace:
    network = _with_core(model)
    lines, whole, _ = as_opening(text)
    targets = whole[1:] if model.config.plain else whole
    inputs = _core_inputs(network, make_batch([lines], model.vocabulary))[0, : len(targets)]
    if isinstance(network.core, Transformer):
        layers = _attention_layers(network.core, inputs)
    else:
        assert isinstance(network.core, nn.RNNBase)
        layers = []
        for layer in range(network.core.num_layers):
            layers.append(
                _recurrent_layer(network.core, layer, layers[-1]["hidden"] if layers else inputs)
            )
    return Trace(["▷", *whole[:-1]][-len(targets) :], targets, inputs, layers)


def longest_memory(layer: dict[str, Tensor]) -> int:
    """The unit whose gate keeps the most of what it holds, or else the unit that is most active."""
    for gate in ("forget", "update"):
        if gate in layer:
            return int(layer[gate].mean(0).argmax())
    return int(layer["hidden"].std(0, correction=0).argmax())


def gradient_by_distance(model: Model, poems: Sequence[Sequence[str]]) -> list[float]:
    """How strongly the last hidden state depends on the input 0, 1, 2… steps earlier: the size of
    the gradient there, as a share of that at distance 0. The poems must be of one length."""
    network = _with_core(model)
    batch: Batch = make_batch(poems, model.vocabulary)
    with torch.enable_grad():
        inputs = _core_inputs(network, batch).detach().requires_grad_()
        hidden, _ = network.core(inputs, None)
        direction = torch.randn(hidden[:, -1].shape, generator=torch.Generator().manual_seed(0))
        (gradient,) = torch.autograd.grad((hidden[:, -1] * direction).sum(), inputs)
    sizes = gradient.double().norm(dim=2).mean(0).flip(0)
    shares: list[float] = (sizes / sizes[0].clamp(min=1e-300)).tolist()
    return shares
