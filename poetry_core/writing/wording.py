"""A brief's hold on the choice of characters: what is barred, what is leaned towards, and which of
its words could be begun or finished next. None of it needs a model that takes hints."""

from collections.abc import Iterable

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from poetry_core.modelfile.model import Model
from poetry_core.models.vocabulary import BLANK
from poetry_core.poem.mood import CHEER, GLOOM, ILL_OMENS
from poetry_core.poem.script import typed
from poetry_core.poem.words import word_starts
from poetry_core.writing.brief import Brief
from poetry_core.writing.diction import Floats
from poetry_core.writing.rulebook import Rulebook

_TOPIC_PULL = 5.0  # for a model that reads no title: logits added for each unit of cosine
_STYLE_PULL = 1.0  # more makes a caricature
_CHEERLESS = 3.0  # taken off good cheer in a sad poem, which may still recall it
_WOMEN, _OLD_MEN = frozenset("母女妹姊嫂妇"), "翁叟"  # the old poets call everyone of seventy 翁
_LONG_LIFE = "寿"  # the model takes any good wish for an elder's birthday
_BEGUN = 0.7
BARRED = -1e4  # not infinite, so that a tiny vocabulary can still finish its poem


def closeness(model: Model, characters: str) -> Tensor:
    """[vocabulary]: each character's cosine with the nearest of these."""
    tokens = torch.from_numpy(model.vocabulary.encode(characters)).long()
    vectors = F.normalize(model.network.vectors(), dim=1)
    if not tokens.any():
        return torch.zeros(len(vectors))
    return (vectors[tokens[tokens != BLANK]] @ vectors.T).amax(0)


def can_choose(model: Model, rules: Rulebook, word: str) -> bool:
    """Whether a search could write the word. Under the rules it takes no character that the rhyme
    book lacks (啡), even one that the model knows."""
    is_heard = not rules.tidy or all(map(rules.book.readings, word))
    return is_heard and model.vocabulary.spells(word)


class Wording:
    def __init__(self, model: Model, rules: Rulebook, brief: Brief) -> None:
        self.rules, self.vocabulary = rules, model.vocabulary

        def writable(words: Iterable[str]) -> tuple[str, ...]:
            return tuple(word for word in words if can_choose(model, rules, word))

        # Each group is the words of which one is wanted; the poem is judged on them in critic.py.
        self.required = [(word,) for word in writable(map(typed, brief.include))]
        self.subjects = list(filter(None, map(writable, brief.subjects)))
        self.images = writable(brief.images)
        self.groups = [*self.required, *self.subjects, *((image,) for image in self.images)]
        self.beginnings = [*map(self._find_beginnings, range(sum(rules.form.shape))), []]

        wanted = [word for group in (*self.required, *self.subjects) for word in group]
        unfitting: list[str] = []
        if brief.mood == "happy":
            unfitting += [*GLOOM, *ILL_OMENS]
            if _LONG_LIFE not in brief.title + "".join(brief.words):
                unfitting.append(_LONG_LIFE)
        if _WOMEN.intersection(brief.usual_title):
            unfitting += _OLD_MEN
        barred = [*brief.avoid, *(bad for bad in unfitting if not any(bad in w for w in wanted))]
        known = filter(self.vocabulary.spells, barred)
        self.barred = [self._encode(word) for word in known if len(word) > 1]
        self.leaning = torch.zeros(model.vocabulary.size)
        if brief.mood == "sad":
            self.leaning[self._encode("".join(CHEER))] -= _CHEERLESS
        if model.style:
            self.leaning += _STYLE_PULL * model.style.lift
        if not model.config.titled:
            near = closeness(model, "".join((*wanted, *self.images)))
            self.leaning += _TOPIC_PULL * (near - 0.3).clamp(0, 0.35)
        self.leaning[self._encode("".join(word for word in barred if len(word) == 1))] = BARRED

    def _encode(self, word: str) -> list[int]:
        tokens: list[int] = self.vocabulary.encode(word).tolist()
        return tokens

    def steer(self, logits: Tensor, tokens: Tensor, position: int) -> Tensor:
        """The logits with the leaning added, and with no way left to complete a barred word."""
        logits = logits + self.leaning
        for word in self.barred:
            for offset, token in enumerate(word):
                start, stop = position - offset, position - offset + len(word)
                is_last_gap = all(at in self.rules.fixed for at in range(position + 1, stop))
                if start >= 0 and is_last_gap:
                    rest = torch.tensor([*word[:offset], BLANK, *word[offset + 1 :]])
                    logits[(tokens[:, start:stop] == rest).all(1), token] = BARRED
        return logits

    def _find_beginnings(self, stop: int) -> list[tuple[int, str, str]]:
        """The ways in which a wanted word could run across `stop`: its group's number, the part
        before `stop`, and the rest."""
        line, column = self.rules.form.locate(stop)
        return [
            (number, word[:done], word[done:])
            for number, group in enumerate(self.groups)
            for word in group
            for done in range(min(len(word), column + 1))
            if _fits(word, column - done, self.rules.form.shape[line])
        ]

    def offers(self, texts: list[str], position: int) -> tuple[Tensor, Tensor]:
        """Rows and tokens: each would begin, or go on with, a wanted word that its text lacks."""
        array, rows, tokens = np.array(texts), [], []
        is_missing = self.progress(texts, position)[0] < 1
        for number, begun, rest in self.beginnings[position]:
            is_ready = np.strings.endswith(array, begun, 0, position)
            ready = np.flatnonzero(is_ready & is_missing[:, number]).tolist()
            rows += ready
            tokens += [self.vocabulary.id(rest[0])] * len(ready)
        return torch.tensor(rows, dtype=torch.long), torch.tensor(tokens, dtype=torch.long)

    def progress(self, texts: list[str], stop: int) -> tuple[Floats, Floats]:
        """[texts, groups]: 1 where a text has a word of the group, and less where it has begun one.
        And [texts]: how many wanted words it has beyond one a line. Heaped together they read as
        a list, and leave the other lines with nothing to be about."""
        array, ends = np.array(texts), np.array(self.rules.form.ends)
        had, by_line = np.zeros((len(texts), len(self.groups))), np.zeros((len(texts), len(ends)))
        for number, begun, _ in self.beginnings[stop]:
            if begun:
                had[np.strings.endswith(array, begun, 0, stop), number] = _BEGUN
        for number, group in enumerate(self.groups):
            for word in group:
                start = np.strings.find(array, word)
                line = ends.searchsorted(start)
                is_there = (start >= 0) & (start + len(word) - 1 <= ends[line])
                had[is_there, number] = 1
                by_line[is_there, line[is_there]] += 1
        return had, (by_line - 1).clip(min=0).sum(1)


def _fits(word: str, column: int, length: int) -> bool:
    """Whether the word can start there without straddling one of the line's pauses."""
    if len(word) == 1:
        return True
    return column + len(word) <= length and column in word_starts(length)
