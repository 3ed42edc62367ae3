"""Other words for a span of a draft, or another line. A beam search under the rules proposes them,
and each is then read in place, with the text on both sides."""

import copy
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from poetry_core.corpus import phrases
from poetry_core.corpus.phrases import Use
from poetry_core.modelfile.model import Model
from poetry_core.models.batch import Prompt, announce
from poetry_core.poem.record import LOST
from poetry_core.poem.script import han_only, typed
from poetry_core.text import Text, require_range
from poetry_core.writing.brief import Brief
from poetry_core.writing.constraints import Mask
from poetry_core.writing.critic import Critic, Drafts, Floats
from poetry_core.writing.decoder import Hypotheses
from poetry_core.writing.parallels import OFFERED
from poetry_core.writing.revision import Draft
from poetry_core.writing.rulebook import Rulebook
from poetry_core.writing.sampling import completed_line, flawed_lines, free_positions
from poetry_core.writing.spans import Opening, line_span
from poetry_core.writing.wording import Wording

WIDTH = 24  # of the beam, and so the most words that can be offered
_PROPOSALS = 8  # from each hypothesis
_ALIKE = 0.5  # nats, for each better word that has the same character in the same place


class Replacement(NamedTuple):
    word: str
    gain: float  # the critic's merit over the present word's, in nats
    uses: int | None  # by Tang and Song poets; None where there is no count, as for a whole line


class Replacements(NamedTuple):
    present: Replacement
    others: list[Replacement]
    mends: bool  # False when no word can put right a fault in the span


def _varied(words: Sequence[str], merits: Floats) -> list[int]:
    """Their numbers, best first, with each marked down for being like better ones."""
    seen: Counter[tuple[int, str]] = Counter()
    standing = merits.copy()
    for index in np.argsort(-merits, kind="stable"):
        characters = [pair for pair in enumerate(words[index]) if pair[1] != LOST]
        standing[index] -= _ALIKE * sum(seen[pair] for pair in characters)
        seen.update(characters)
    order: list[int] = np.argsort(-standing, kind="stable").tolist()
    return order


def _still_rhyming(rules: Rulebook, opening: Opening) -> Rulebook:
    """A first line need not rhyme. But if it does, rhyme words for it should."""
    end, verdict = opening.line[-1], opening.draft.verdict()
    if end not in verdict.rhyme_positions:
        return rules
    patterns = [tones for tones in rules.patterns if tones[end] == verdict.pattern[end]]
    return replace(rules, patterns=tuple(patterns) or rules.patterns)


class _Rewording:
    def __init__(self, model: Model, opening: Opening, usual_endings_only: bool = False) -> None:
        self.model, self.opening, self.usual_endings_only = model, opening, usual_endings_only
        self.rules = opening.rules()
        if usual_endings_only:
            self.rules = _still_rhyming(self.rules, opening)
        self.mask = Mask(self.rules, model.vocabulary)
        self.wording = Wording(model, self.rules, Brief())
        self.critic = Critic(model, self.rules, Brief(), self.wording)
        self.free = [position for position in opening.places if self.rules.is_free(position)]
        self.before = self._read_up_to_span()

    def _encode(self, texts: Sequence[str]) -> Tensor:
        tokens = self.model.vocabulary.encode("".join(texts))
        return torch.from_numpy(tokens).long().view(len(texts), -1)

    def _read_up_to_span(self) -> Hypotheses:
        """The model is not told what is fixed, or the text after the span would be no surprise."""
        prompt = Prompt(han_only(typed(self.opening.draft.poem.title)))
        poem = Hypotheses(self.model, self.rules.form.shape, {}, [prompt])
        poem.tokens[:] = self._encode([self.rules.fixed_text])
        poem.read_to(self.free[0])
        return poem

    def _branches(self, count: int) -> Hypotheses:
        """Hypotheses that have read up to the span."""
        poems = copy.copy(self.before)
        poems.select(torch.zeros(count, dtype=torch.long))
        return poems

    def _is_sound(self, poems: Hypotheses, tokens: Tensor) -> Tensor:
        """[rows of `tokens`]: whether the character just proposed leaves the line worth offering."""
        line = completed_line(self.rules, poems.position)
        if line is None:
            return torch.ones(len(tokens), dtype=torch.bool)
        sound = ~flawed_lines(poems, self.mask, tokens, line)
        if self.usual_endings_only:
            ending = self.model.vocabulary.codes[tokens[:, line][:, -2:].numpy()].astype(np.int64)
            sound &= torch.from_numpy(phrases.counts_of(Use.ENDING, *ending.T) > 0)
        return sound

    def _advance(self, poems: Hypotheses) -> None:
        """Fill the next position, and keep the best WIDTH hypotheses; there may be none."""
        position, outlook = poems.position, poems.outlook()
        logits = self.wording.steer(outlook, poems.tokens, position)
        logits[~self.mask.allowed(poems.tokens, position)] = -torch.inf
        best = logits.topk(min(_PROPOSALS * WIDTH // len(poems), logits.shape[1]))
        rows, ranks = best.values.isfinite().nonzero().T
        chosen = best.indices[rows, ranks]
        tokens, logprobs = poems.tokens[rows], poems.logprobs[rows]
        tokens[:, position], logprobs[:, position] = chosen, outlook[rows, chosen]

        texts = poems.spell(tokens)
        merits = self.critic.merits(Drafts(texts, tokens, logprobs, position + 1))
        order = torch.tensor(_varied([text[self.free[0] : position + 1] for text in texts], merits))
        kept = order[self._is_sound(poems, tokens)[order]][:WIDTH]
        poems.select(rows[kept])
        poems.write(chosen[kept])

    def _proposals(self) -> list[str]:
        poems = self._branches(1)
        if hints := poems.batch.hints:  # the character that the span must lead into
            hints.ahead[:], hints.distance[:] = announce(poems.tokens)
        for position in free_positions(poems, self.mask):
            self._advance(poems)
            if not len(poems):
                return []
            if position == self.free[-1]:
                break
        span, fixed = self.opening.span, self.rules.fixed
        return [
            "".join(fixed.get(at) or text[self.rules.repeats.get(at, at)] for at in span)
            for text in poems.texts()
        ]

    def _merits(self, words: Sequence[str]) -> Floats:
        """It reads on for a line's length, which reaches the characters that answer the span."""
        texts = [self.opening.filled(word).text for word in words]
        trials = self._branches(len(texts))
        trials.tokens[:] = self._encode(texts)
        trials.read_to(min(self.free[-1] + 1 + len(self.opening.line), len(texts[0])))
        return self.critic.merits(Drafts(texts, trials.tokens, trials.logprobs, trials.position))

    def _uses(self, word: str) -> int | None:
        ends_line = self.opening.span.stop == self.opening.line.stop
        if self.usual_endings_only or (ends_line and len(word) == 3):
            return phrases.count(word, Use.ENDING)
        return phrases.count(word) if len(word) < 3 else None

    def run(self, count: int) -> Replacements:
        require_range(Text("The number of words", "词数"), count, 1, WIDTH)
        present = self.opening.word_in(self.opening.draft.text)
        proposed = [word for word in self._proposals() if word != present]
        faults = {word: self.opening.faults_left(word) for word in proposed}
        fewest = min((left for left in faults.values() if left is not None), default=-1)
        words = [present, *(word for word in faults if faults[word] == fewest)]
        merits = self._merits(words)
        offers = [
            Replacement(word, float(merit - merits[0]), self._uses(word))
            for word, merit in zip(words, merits, strict=True)
        ]
        if self.usual_endings_only:  # a rare ending is often a scrap of a longer one (万里烟)
            merits += np.log1p([offer.uses or 0 for offer in offers])
        others = [offers[index] for index in _varied(words, merits) if index > 0]
        return Replacements(offers[0], others[:count], mends=fewest == 0)


def replacements(
    model: Model, draft: Draft, span: range, count: int = OFFERED, locked: Collection[int] = ()
) -> Replacements:
    """`span` is positions within one line. Put a word in with `Opening(draft, span).filled`."""
    return _Rewording(model, Opening(draft, span, locked)).run(count)


def rhyme_words(
    model: Model, draft: Draft, line: int, count: int = OFFERED, locked: Collection[int] = ()
) -> Replacements:
    """Words on which real poets ended a line, for the last two places of `line` (from 0). `uses`
    counts the lines that end so."""
    opening = Opening(draft, line_span(draft, line)[-2:], locked)
    return _Rewording(model, opening, usual_endings_only=len(opening.span) == 2).run(count)
