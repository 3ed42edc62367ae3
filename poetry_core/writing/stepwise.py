"""Writing by hand, one character at a time, with the model's whole distribution in view."""

from typing import NamedTuple

import torch

from poetry_core.modelfile.model import Model
from poetry_core.prosody.forms import Form
from poetry_core.text import Text
from poetry_core.writing.constraints import Mask
from poetry_core.writing.decoder import Hypotheses
from poetry_core.writing.request import Request
from poetry_core.writing.rulebook import ConflictError, compile_request
from poetry_core.writing.sampling import probabilities


class Option(NamedTuple):
    character: str
    believed: float  # the model's own probability
    drawn: float  # its chance after the rules, the temperature, top-k and top-p
    allowed: bool


class Outlook(NamedTuple):
    form: Form
    options: list[Option]  # empty once the poem is whole
    conflict: Text | None  # why the rules had to be set aside


@torch.no_grad()
def next_characters(model: Model, request: Request, count: int = 16) -> Outlook:
    """What may follow `request.start`."""
    conflict = None
    try:
        rules = compile_request(request)
    except ConflictError as error:
        conflict, rules = (
            error.cause,
            compile_request(Request(request.form, request.start, rules="off")),
        )
    position = next((at for at in range(sum(rules.form.shape)) if at not in rules.fixed), None)
    if position is None:
        return Outlook(rules.form, [], conflict)
    poem = Hypotheses(model, rules.form.shape, rules.fixed)
    poem.read_to(position)
    logits, allowed = poem.outlook(), Mask(rules, model.vocabulary).allowed(poem.tokens, position)
    chances, tokens = probabilities(
        logits.masked_fill(~allowed, -torch.inf), request.temperature, request.top_k, request.top_p
    )
    drawn = (chances if tokens is None else torch.zeros_like(logits).scatter(1, tokens, chances))[0]
    believed = logits[0].softmax(0)
    most = min(count // 2, model.vocabulary.size - 1)
    shown = set(believed.topk(most).indices.tolist())
    for token in (drawn + 1e-9 * believed).argsort(descending=True)[:-1].tolist():
        if len(shown) >= count:
            break
        shown.add(token)
    options = [
        Option(
            model.vocabulary.character(token),
            float(believed[token]),
            float(drawn[token]),
            bool(allowed[0, token]),
        )
        for token in shown
    ]
    return Outlook(rules.form, sorted(options, key=lambda option: -option.believed), conflict)
