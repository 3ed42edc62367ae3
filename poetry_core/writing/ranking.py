"""Choosing among candidates: fluent, on topic, parallel where it should be, and not all alike."""

from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor

from poetry_core.modelfile.model import Model
from poetry_core.models.batch import make_batch
from poetry_core.writing.rulebook import Rulebook
from poetry_core.writing.sampling import Candidates
from poetry_core.writing.topic import closeness

# Likelihood alone picks clichés (不知何处…). So a character is credited for being likelier here than
# it is in general, and none is credited beyond _CERTAIN, which stock phrases reach with ease.
_RARITY = 0.55
_CERTAIN = -1.2
_JOLT, _JOLT_WEIGHT = -6.5, 0.6  # one wildly unlikely character spoils a poem more than its share
_FORCED = 1.8
_ENDING = 1.8  # the last line has the fewest ways out, and is where a poem most often falls apart
_TOPIC = 1.2
_PARALLEL = 1.5
_COHESION = 1.5
_DOUBLING = 0.12
_ECHO = 2.5


def merits(model: Model, rules: Rulebook, candidates: Candidates, topic: str) -> Tensor:
    """[candidates]: higher is better."""
    form, logprobs = rules.form, candidates.logprobs
    batch = make_batch([form.split(text) for text in candidates.texts], model.vocabulary)
    tokens = batch.tokens
    if max(rules.fixed, default=-1) >= len(rules.fixed):
        # Characters were fixed ahead. Read again, untold, to see whether they come naturally.
        logprobs = model.logprobs(batch)
    commonness = model.frequencies.log()[tokens].clamp(min=-9)
    # A rare character is no merit at a rhyme, where it is most often a forced one (凑韵).
    rhymes = torch.zeros(tokens.shape[1])
    rhymes[[at for rhyme in rules.rhymes for at in rhyme.positions]] = 1
    credit = -_RARITY * commonness * (1 - _FORCED * rhymes)
    jolts = _JOLT_WEIGHT * (logprobs - _JOLT).clamp(max=0)
    fluency = (logprobs.clamp(max=_CERTAIN) + jolts) * (1 + rhymes) + credit
    fluency[:, -form.shape[-1] :] *= _ENDING
    doubled = tokens[:, 1:] == tokens[:, :-1]
    keyword = torch.isin(tokens[:, 1:], torch.from_numpy(model.vocabulary.encode(topic)))
    excess = (doubled.sum(1) - 1).clamp(min=0) + 3 * (doubled & keyword).sum(1)
    merit = fluency.mean(1) - _DOUBLING * excess
    vectors = F.normalize(model.network.vectors()[tokens], dim=2)  # [candidates, length, embedding]
    half = tokens.shape[1] // 2
    merit += (
        _COHESION * F.cosine_similarity(vectors[:, :half].mean(1), vectors[:, half:].mean(1)) / 3
    )
    if topic:
        near = closeness(model, topic)[:, tokens].clamp(max=0.7)  # [keywords, candidates, length]
        merit += _TOPIC * near.topk(min(3, tokens.shape[1])).values.mean((0, 2))
    if form.is_regulated and len(form.shape) > 4:
        middle = vectors.unflatten(1, (-1, 2, form.shape[0]))[:, 1:-1]
        merit += _PARALLEL * (middle[:, :, 0] * middle[:, :, 1]).sum(3).mean((1, 2))
    return merit


def pick(texts: list[str], merit: list[float], count: int, shown: list[str]) -> list[int]:
    """The best `count`, each marked down for the pairs of characters that it shares with poems
    already chosen or `shown`."""
    pairs = [set(pairwise(text)) for text in texts]
    heard = {pair for text in shown for pair in pairwise(text)}
    chosen: list[int] = []
    while len(chosen) < count:
        best = max(
            (index for index in range(len(texts)) if index not in chosen),
            key=lambda index: merit[index] - _ECHO * len(pairs[index] & heard) / len(pairs[index]),
        )
        chosen.append(best)
        heard |= pairs[best]
    return chosen
