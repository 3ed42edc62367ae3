"""Judging poems, finished or not. Each trait is measured on its own, and merit is their weighted sum.

Likelihood alone picks clichés (不知何处…). So a character is also credited for freshness, which is
being unlikely after the same character in any other poem, and none is credited beyond _CERTAIN,
which stock phrases reach with ease.
"""

from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from poetry_core.corpus.phrases import codes_of
from poetry_core.modelfile.model import Model
from poetry_core.poem.record import LOST
from poetry_core.poem.words import EMPTY_WORDS
from poetry_core.prosody.forms import Form
from poetry_core.writing.brief import Brief
from poetry_core.writing.diction import Diction, Floats
from poetry_core.writing.rulebook import Rulebook
from poetry_core.writing.ruts import ruts_in
from poetry_core.writing.taste import Taste, places_in
from poetry_core.writing.times import clashes
from poetry_core.writing.usage import Usage, pair_keys_of, usage_of
from poetry_core.writing.wording import Wording, closeness

# In nats of likelihood. They were set by blind, model-labelled ratings (docs/writing.md).
WEIGHTS = {
    "likelihood": 1.0,
    "ending likelihood": 0.7,
    "taste": 12.0,
    "freshness": 0.05,
    "odd words": -2.0,
    "worn words": -1.5,
    "usual endings": 0.8,
    "known endings": 2.5,
    "stock phrases": -5.0,
    "habits": -0.3,
    "stray subjects": -5.0,
    "empty words": -1.2,
    "doublings": -2.5,
    "seasons": -5.0,
    "hours": -3.0,
    "parallels": 2.0,
    "nearness": 4.0,
    "required words": 30.0,
    "main subject": 12.0,
    "other subjects": 10.0,
    "images": 2.5,
    "crowding": -1.0,
}
STOCK_PHRASES = (
    *"不知 何处 回首 惆怅 何事 可怜 无限 不见 无人".split(),  # the old poets'
    *"莫道 此中 此间 别事 别物 只缘 只道 满身 未央 如钩 自家 不曾".split(),  # the shipped model's own
)
_STOCK = pair_keys_of(STOCK_PHRASES)
_EMPTY = codes_of("".join(EMPTY_WORDS) + "道满都")  # a line of these fits any poem
_CERTAIN = -1.0
_HOPELESS = -14.0
_ENOUGH_IMAGES = 2  # in each four lines


class Drafts(NamedTuple):
    """Poems written up to `stop`. Beyond it they have only their fixed characters."""

    texts: list[str]  # with □ where nothing is written
    tokens: Tensor  # [drafts, length]
    logprobs: Tensor  # [drafts, length]: the model's own
    stop: int


def _facing(form: Form) -> tuple[Tensor, Tensor]:
    """The positions in lines that should be parallel, and those that answer them."""
    pairs = [
        (form.ends[upper] - back, form.ends[lower] - back)
        for upper, lower in form.parallel
        for back in range(form.shape[upper])
    ]
    above, below = torch.tensor(pairs, dtype=torch.long).view(-1, 2).T
    return above, below


def _fillers(usage: Usage) -> dict[str, Floats]:
    """One empty word is grammar and one doubled character (萧萧) is a grace; more are padding."""
    empty = np.isin(usage.codes, _EMPTY).sum(1)
    doubled = (usage.codes[:, 1:] == usage.codes[:, :-1]).sum(1)
    return {
        "stock phrases": np.isin(usage.pair_keys, _STOCK).sum(1),
        "empty words": (empty - 1).clip(min=0),
        "doublings": doubled**2,
    }


class Critic:
    def __init__(
        self,
        model: Model,
        rules: Rulebook,
        brief: Brief,
        wording: Wording,
        taste: Taste | None = None,
    ) -> None:
        self.rules, self.brief, self.wording, self.taste = rules, brief, wording, taste
        wanted = [word for group in wording.groups for word in group]
        self.own_keys = pair_keys_of(wanted + (model.style.words if model.style else []))
        self.diction, self.places = Diction(rules.form), places_in(rules.form.shape)
        spans = zip(rules.form.starts, rules.form.ends, strict=True)
        self.lines = [slice(start, end + 1) for start, end in spans]
        self.above, self.below = _facing(rules.form)
        self.vectors = F.normalize(model.network.vectors(), dim=1)
        self.nearness = closeness(model, "".join(wanted)).clamp(0.1, 0.45) - 0.1

    def merits(self, drafts: Drafts) -> Floats:
        merits = np.zeros(len(drafts.texts))
        for name, values in self.traits(drafts).items():
            merits += WEIGHTS[name] * values
        return merits

    def traits(self, drafts: Drafts) -> dict[str, Floats]:
        """Each is [drafts]."""
        return (
            self._fluency(drafts) | self._words(drafts) | self._sense(drafts) | self._answer(drafts)
        )

    def _words(self, drafts: Drafts) -> dict[str, Floats]:
        """A character fixed just after what is written is looked at too."""
        texts, stop = drafts.texts, drafts.stop
        is_next_fixed = stop < len(texts[0]) and texts[0][stop] != LOST
        usage = usage_of(texts, self.rules.form.shape, stop + is_next_fixed, self.own_keys)
        traits = self.diction.traits(usage, stop) | ruts_in(usage, bool(self.brief.subjects))
        traits |= _fillers(usage)
        if self.taste:
            traits["taste"] = self.taste.worth(usage, self.places).numpy()
        return traits

    def _fluency(self, drafts: Drafts) -> dict[str, Floats]:
        stop = drafts.stop
        logprobs = drafts.logprobs[:, :stop].clamp(_HOPELESS, _CERTAIN).numpy()
        leaning = self.wording.leaning[drafts.tokens[:, :stop]].numpy()
        ends = self.diction.ends[self.diction.ends < stop]
        return {
            "likelihood": (logprobs + leaning).sum(1),
            "ending likelihood": (logprobs[:, ends - 1] + logprobs[:, ends]).sum(1),
        }

    def _sense(self, drafts: Drafts) -> dict[str, Floats]:
        poems = ([text[line] for line in self.lines] for text in drafts.texts)
        seasons, hours = np.array([clashes(lines, self.brief.time) for lines in poems]).T
        written = self.below < drafts.stop
        above = self.vectors[drafts.tokens[:, self.above[written]]]
        below = self.vectors[drafts.tokens[:, self.below[written]]]
        return {
            "seasons": seasons,
            "hours": hours,
            "parallels": (above * below).sum(2).clamp(max=0.5).sum(1).numpy(),
        }

    def _answer(self, drafts: Drafts) -> dict[str, Floats]:
        """Early in a poem there is time yet, so having the words counts for less."""
        wording, form = self.wording, self.rules.form
        urgency = min(0.3 + drafts.stop / sum(form.shape), 1)
        had, crowding = wording.progress(drafts.texts, drafts.stop)
        sizes = len(wording.required), len(wording.subjects)
        required, subjects, images = np.split(had, np.cumsum(sizes), 1)
        enough = _ENOUGH_IMAGES * max(len(form.shape) // 4, 1)
        return {
            "nearness": self.nearness[drafts.tokens].sum(1).numpy(),
            "required words": urgency * required.sum(1),
            "main subject": urgency * subjects[:, :1].sum(1),
            "other subjects": urgency * subjects[:, 1:].sum(1),
            "images": urgency * images.sum(1).clip(max=enough),
            "crowding": crowding,
        }
