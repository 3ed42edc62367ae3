"""Judging poems, finished or not. Each trait is measured on its own, and merit is their weighted sum.

Likelihood alone picks clichés (不知何处…). So a character is also credited for being likelier in this
poem than it is after the same character in any poem, and none is credited beyond _CERTAIN, which
stock phrases reach with ease.
"""

from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import torch
import torch.nn.functional as F
from torch import Tensor

from poetry_core.corpus.phrases import Use, codes_of, counts_of
from poetry_core.modelfile.model import Model
from poetry_core.poem.record import LOST
from poetry_core.poem.words import EMPTY_WORDS, word_starts
from poetry_core.writing.brief import Brief
from poetry_core.writing.rulebook import Rulebook
from poetry_core.writing.times import clashes
from poetry_core.writing.wording import Wording, closeness

Floats = npt.NDArray[np.float64]

WEIGHTS = {  # in nats of likelihood
    "likelihood": 1.0,
    "aptness": 0.45,
    "jolts": -0.5,
    "ending likelihood": 0.3,
    "odd words": -2.0,
    "usual endings": 0.6,
    "known endings": 0.7,
    "common words": -0.8,
    "stock phrases": -3.0,
    "empty words": 0.0,
    "doublings": -1.5,
    "seasons": -5.0,
    "hours": -3.0,
    "parallels": 2.0,
    "nearness": 1.0,
    "required words": 30.0,
    "main subject": 12.0,
    "other subjects": 6.0,
    "images": 2.0,
}
STOCK_PHRASES = tuple("不知 何处 回首 惆怅 何事 可怜 无限 不见 无人".split())
_CERTAIN = -1.0
_JOLT = -7.0  # one wildly unlikely character spoils a poem more than its share
_HOPELESS = -14.0
_COMMON = 500  # uses in the corpus, from which a word begins to be worn
_ENOUGH_IMAGES = 2  # in each four lines


class Drafts(NamedTuple):
    """Poems written up to `stop`. Beyond it they have only their fixed characters."""

    texts: list[str]  # with □ where nothing is written
    tokens: Tensor  # [drafts, length]
    logprobs: Tensor  # [drafts, length]: the model's own
    stop: int


class Critic:
    def __init__(self, model: Model, rules: Rulebook, brief: Brief, wording: Wording) -> None:
        self.rules, self.brief, self.wording = rules, brief, wording
        form = rules.form
        self.ends = np.array(
            [end for end, size in zip(form.ends, form.shape, strict=True) if size > 2], int
        )
        starts = [end + 1 - size for end, size in zip(form.ends, form.shape, strict=True)]
        self.line_starts = np.array(starts)
        # Where a word must start. In a line's last three characters there is a choice.
        self.heads = np.array(
            [
                start + column
                for start, size in zip(starts, form.shape, strict=True)
                for column in word_starts(size)
                if size % 2 == 0 or column < size - 3
            ],
            int,
        )
        self.above, self.below = _facing(rules, starts)
        self.vectors = F.normalize(model.network.vectors(), dim=1)
        subject_words = "".join(word for group in wording.groups for word in group)
        self.nearness = closeness(model, subject_words).clamp(0.1, 0.45) - 0.1
        self.is_empty = torch.tensor(
            [False, *(c in EMPTY_WORDS for c in model.vocabulary.characters)]
        )
        own = [
            *(word for group in wording.groups for word in group),
            *(model.style.words if model.style else ()),
        ]
        self.own_pairs = np.array(
            [ord(w[at]) << 21 | ord(w[at + 1]) for w in own for at in range(len(w) - 1)], int
        )

    def merits(self, drafts: Drafts) -> Floats:
        traits = self.traits(drafts)
        return np.sum([WEIGHTS[name] * values for name, values in traits.items()], 0)  # type: ignore[no-any-return]

    def traits(self, drafts: Drafts) -> dict[str, Floats]:
        """Each is [drafts]."""
        codes = codes_of("".join(drafts.texts)).reshape(len(drafts.texts), -1)
        # pairs[:, t] counts the characters at t and t + 1 in the corpus
        reach = codes[:, : drafts.stop + 1]
        pairs = counts_of(Use.ANYWHERE, reach[:, :-1], reach[:, 1:])
        return {
            **self._fluency(drafts, codes, pairs),
            **self._diction(drafts, codes, pairs),
            **self._sense(drafts),
            **self._answer(drafts),
        }

    def _fluency(
        self, drafts: Drafts, codes: npt.NDArray[np.int64], pairs: npt.NDArray[np.int64]
    ) -> dict[str, Floats]:
        stop = drafts.stop
        leaning = self.wording.leaning[drafts.tokens[:, :stop]]
        logprobs = drafts.logprobs[:, :stop].clamp(_HOPELESS, _CERTAIN).numpy()
        singles = counts_of(Use.ANYWHERE, codes[:, :stop]) + 1.0
        anywhere = singles / _CORPUS_SIZE
        after_previous = anywhere.copy()
        after_previous[:, 1:] = (
            0.6 * pairs[:, : stop - 1] / (singles[:, :-1] + 50) + 0.4 * anywhere[:, 1:]
        )
        after_previous[:, self.line_starts[self.line_starts < stop]] = anywhere[
            :, self.line_starts[self.line_starts < stop]
        ]
        ends = self.ends[self.ends < stop]
        return {
            "likelihood": logprobs.sum(1) + leaning.sum(1).numpy(),
            "aptness": -np.log(after_previous.clip(min=np.exp(-8.5))).sum(1),
            "jolts": (_JOLT - logprobs).clip(min=0).sum(1),
            "ending likelihood": (logprobs[:, ends] + logprobs[:, ends - 1]).sum(1),
        }

    def _diction(
        self, drafts: Drafts, codes: npt.NDArray[np.int64], pairs: npt.NDArray[np.int64]
    ) -> dict[str, Floats]:
        known = (codes != ord(LOST)).all(0)[: pairs.shape[1] + 1]
        whole = known[:-1] & known[1:]  # pairs whose two characters are both in place
        heads = self.heads[self.heads < len(whole)]
        heads = heads[whole[heads]]
        ends = self.ends[self.ends <= len(whole)]
        ends = ends[whole[ends - 1] & whole[ends - 2]]
        keys = codes[:, : len(whole)] << 21 | codes[:, 1 : len(whole) + 1]
        is_own = np.isin(keys, self.own_pairs)
        uses = np.where(is_own, 50, pairs)
        words = np.concatenate(
            (uses[:, heads], np.maximum(uses[:, ends - 1], uses[:, ends - 2])), 1
        )
        last_two = counts_of(Use.ENDING, codes[:, ends - 1], codes[:, ends])
        last_three = counts_of(Use.ENDING, codes[:, ends - 2], codes[:, ends - 1], codes[:, ends])
        last_two = np.where(is_own[:, ends - 1], 20, last_two)
        return {
            "odd words": (1 - np.log1p(words) / np.log(20)).clip(min=0).sum(1),
            "usual endings": np.log1p(last_two.clip(max=40)).sum(1),
            "known endings": (last_three > 0).sum(1),
            "common words": np.log(words.clip(min=_COMMON) / _COMMON).sum(1),
            "stock phrases": np.array(
                [sum(map(text.count, STOCK_PHRASES)) for text in drafts.texts]
            ),
            "empty words": self.is_empty[drafts.tokens].sum(1).numpy(),
            "doublings": ((codes[:, 1:] == codes[:, :-1]) & (codes[:, 1:] != ord(LOST))).sum(1)
            ** 2,
        }

    def _sense(self, drafts: Drafts) -> dict[str, Floats]:
        seasons, hours = np.array([clashes(text, self.brief.time) for text in drafts.texts]).T
        written = self.below < drafts.stop
        above = self.vectors[drafts.tokens[:, self.above[written]]]
        below = self.vectors[drafts.tokens[:, self.below[written]]]
        parallels = (above * below).sum(2).clamp(max=0.5).sum(1).numpy()
        return {"seasons": seasons, "hours": hours, "parallels": parallels}

    def _answer(self, drafts: Drafts) -> dict[str, Floats]:
        """Early in a poem there is time yet, so having the words counts for less."""
        wording, length = self.wording, drafts.tokens.shape[1]
        urgency = min(0.3 + drafts.stop / length, 1)
        had = urgency * wording.progress(drafts.texts, drafts.stop)
        required, subjects, images = np.split(
            had, np.cumsum([len(wording.required), len(wording.subjects)]), 1
        )
        enough = urgency * _ENOUGH_IMAGES * max(len(self.rules.form.shape) // 4, 1)
        return {
            "nearness": self.nearness[drafts.tokens].sum(1).numpy(),
            "required words": required.sum(1),
            "main subject": subjects[:, :1].sum(1),
            "other subjects": subjects[:, 1:].sum(1),
            "images": images.sum(1).clip(max=enough),
        }


_CORPUS_SIZE = 16e6


def _facing(rules: Rulebook, starts: list[int]) -> tuple[Tensor, Tensor]:
    """The positions in lines that should be parallel, and those that answer them."""
    form = rules.form
    pairs = [
        (starts[upper] + column, starts[lower] + column)
        for upper, lower in form.parallel
        for column in range(form.shape[upper])
    ]
    above, below = torch.tensor(pairs, dtype=torch.long).view(-1, 2).T
    return above, below
