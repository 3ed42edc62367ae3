"""From a request to finished poems, each with an honest account of what it does not keep."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from random import Random

import torch

from poetry_core.modelfile.model import Model
from poetry_core.poem.record import Poem
from poetry_core.poem.script import han_only, traditional, typed
from poetry_core.text import InputError, Text
from poetry_core.writing.brief import Brief, understand
from poetry_core.writing.critic import Critic
from poetry_core.writing.outcome import broken_rules, poem_of
from poetry_core.writing.placing import placed
from poetry_core.writing.prompts import manner_of, prompt_for, with_a_subject
from poetry_core.writing.request import Request
from poetry_core.writing.rulebook import Rulebook, compile_request
from poetry_core.writing.sampling import COLDEST, sample
from poetry_core.writing.search import Candidate, Search
from poetry_core.writing.titles import title_from
from poetry_core.writing.wording import Wording

_ROUND = 4  # poems searched for side by side
_ROUND_CHARACTERS = (
    1700  # in all their hypotheses; long forms get fewer, so that a click stays quick
)
_NARROWEST, _WIDEST = 5, 32
_PROMPTS = 4  # for each poem
_UNRANKED_ROUND = 128
_ECHO = 2.0  # what it costs to share a pair of characters with a poem already chosen
_TOO_FEW = Text(
    "This model knows too few characters to keep every rule.",
    "这个模型认识的字太少，无法守住全部规则。",
)


@dataclass(frozen=True)
class Written:
    """A poem, with how it came to be."""

    poem: Poem
    form: str
    seed: int
    copied: tuple[bool, ...]  # for each line, whether it is among the training poems
    notes: tuple[Text, ...]  # rules that could not be kept, and what was not understood
    brief: Brief = field(default_factory=Brief)

    @property
    def keywords(self) -> str:
        return " ".join(self.brief.words)

    @property
    def lines(self) -> tuple[str, ...]:
        return self.poem.shown

    @property
    def stops(self) -> str:
        return self.poem.marks

    @property
    def title(self) -> str:
        return self.poem.title

    def __str__(self) -> str:
        return str(self.poem)

    def __repr__(self) -> str:
        return f"<Written {self.title}: {self}>"

    def as_dict(self) -> dict[str, object]:
        tune = {"tune": self.poem.tune} if self.poem.tune else {}
        return {
            "title": self.title,
            "lines": list(self.lines),
            "stops": self.stops,
            "form": self.form,
            **tune,
            "words": list(self.brief.words),
            "mood": self.brief.mood,
            "seed": self.seed,
            "copied": list(self.copied),
            "notes": [note.en for note in self.notes],
        }


def _shortfalls(
    model: Model, request: Request, rules: Rulebook, brief: Brief, text: str
) -> list[Text]:
    found, form = broken_rules(text, rules, request), rules.form
    free_lines = {form.locate(at)[0] for at in range(len(text)) if rules.is_free(at)}
    copied = model.copies(form.split(text))
    if rules.tidy and any(copied[number] for number in free_lines):
        found.append(Text("A line is copied from the training poems.", "有一句与训练用的诗相同。"))
    if used := "、".join(word for word in brief.avoid if word in "/".join(form.split(text))):
        found.append(Text(f"It could not avoid {used}.", f"未能避开“{used}”。"))
    return found


def _require_possible(model: Model, request: Request, rules: Rulebook, brief: Brief) -> None:
    if unknown := [c for c in han_only(typed(request.start)) if c not in model.vocabulary]:
        some = " ".join(model.openings[:5])
        raise InputError(
            f"This model has never seen {unknown[0]}, so it cannot start from it. Try {some}.",
            f"这个模型没见过“{unknown[0]}”，无法以它起句。可以试试：{some}。",
        )
    fixed = "".join(rules.fixed.get(at, " ") for at in range(sum(rules.form.shape)))
    asked = " ".join((*rules.form.split(fixed), *map(typed, brief.include)))
    if both := next((word for word in brief.avoid if word in asked), None):
        raise InputError(
            f"{both} is asked for, and is also to be avoided.", f"“{both}”既要用，又要避开。"
        )


def _warnings(model: Model, rules: Rulebook, brief: Brief) -> list[Text]:
    notes = [brief.note] if brief.note else []
    given = dict.fromkeys(rules.fixed.values())
    if strange := "".join(c for c in given if c not in model.vocabulary):
        notes.append(
            Text(
                f"The model has never seen {strange}, and wrote around it blindly.",
                f"模型没见过“{strange}”，前后文未必相称。",
            )
        )
    if unheard := "".join(c for c in given if rules.tidy and not rules.book.readings(c)):
        notes.append(
            Text(
                f"The rhyme book lacks {unheard}, so its tone and rhyme are unchecked.",
                f"韵书未收“{unheard}”，平仄与押韵未经核对。",
            )
        )
    for names in brief.subjects:
        if not any(map(model.vocabulary.spells, names)):
            notes.append(
                Text(
                    f"This model lacks the characters to write {names[0]}.",
                    f"这个模型认识的字写不出“{names[0]}”。",
                )
            )
    return notes


class _Writer:
    """The poems of one request."""

    def __init__(self, model: Model, request: Request) -> None:
        self.model, self.manner = model, manner_of(model, request)
        self.seed = secrets.randbelow(10**6) if request.seed is None else request.seed
        # With the rules off or greedy decoding, the point is to see the model's own choice.
        is_greedy = request.temperature < COLDEST
        self.searches = request.rules != "off" and not is_greedy
        self.random = Random(0 if is_greedy else self.seed)
        self.generator = torch.Generator().manual_seed(self.seed)
        self.poems: list[Written] = []

    def _ranked(self, finalists: Sequence[Candidate]) -> list[Candidate]:
        """Best first, each marked down for what it shares with the poems already chosen."""
        heard = {pair for written in self.poems[-200:] for pair in pairwise(written.poem.text)}
        return sorted(
            finalists,
            key=lambda one: _ECHO * len(heard.intersection(pairwise(one.text))) - one.merit,
        )

    def _candidates(
        self, request: Request, rules: Rulebook, briefs: Sequence[Brief]
    ) -> list[list[Candidate]]:
        """Some for each of the briefs, which may differ in their titles alone."""
        model, lines = self.model, len(rules.form.shape)
        wording = Wording(model, rules, briefs[0])
        prompts = [
            [prompt_for(brief, self.manner, lines, self.random) for _ in range(_PROMPTS)]
            for brief in briefs
        ]
        if not self.searches:
            firsts, skip = [each[0] for each in prompts], len(self.poems)
            texts = sample(
                model, rules, request, len(briefs), self.generator, skip, firsts, wording
            )
            return [[Candidate(text, 0.0)] for text in texts]
        room = _ROUND_CHARACTERS // (sum(rules.form.shape) * len(briefs))
        search = Search(model, Critic(model, rules, briefs[0], wording), request, self.generator)
        return search.run(prompts, width=min(max(room, _NARROWEST), _WIDEST))

    def _finish(
        self, request: Request, rules: Rulebook, brief: Brief, finalists: Sequence[Candidate]
    ) -> Written:
        """The best finalist that keeps every rule or, failing that, the best."""
        texts = [candidate.text for candidate in self._ranked(finalists)]
        model, form = self.model, rules.form
        text = next(
            (t for t in texts if not _shortfalls(model, request, rules, brief, t)), texts[0]
        )
        notes = _warnings(model, rules, brief)
        if shortfalls := _shortfalls(model, request, rules, brief, text):
            notes += [_TOO_FEW, *shortfalls]
        poem = poem_of(text, rules, request)
        title = brief.title or title_from(poem)
        if request.traditional and not request.title:
            title = traditional(title)
        copied = tuple(model.copies(poem.lines))
        return Written(
            poem._replace(title=title), form.name, self.seed, copied, tuple(notes), brief
        )

    def _with_words_placed(self, request: Request, rules: Rulebook, brief: Brief) -> Written:
        request = placed(request, rules, brief.include, self.random)
        rules = compile_request(request)
        (finalists,) = self._candidates(request, rules, [brief])
        return self._finish(request, rules, brief, finalists)

    def _briefs(self, rules: Rulebook, brief: Brief, wanted: int) -> list[Brief]:
        """Those of the next round."""
        if not self.searches:
            return [brief] * min(wanted, _UNRANKED_ROUND)
        count = min(wanted, _ROUND)
        if brief.title or brief.subjects or brief.include or rules.fixed:
            return [brief] * count
        count = 1 if self.model.style else count  # each then has words of its own
        return [with_a_subject(brief, self.model, self.random) for _ in range(count)]

    def write(self, request: Request, rules: Rulebook, brief: Brief) -> list[Written]:
        spells = self.model.vocabulary.spells
        can_weave = self.searches and all(typed(w) == w and spells(w) for w in brief.include)
        while wanted := request.n - len(self.poems):
            if brief.include and not can_weave:
                self.poems.append(self._with_words_placed(request, rules, brief))
                continue
            briefs = self._briefs(rules, brief, wanted)
            rounds = zip(briefs, self._candidates(request, rules, briefs), strict=True)
            for own, finalists in sorted(rounds, key=lambda pair: -pair[1][0].merit):
                whole = [c for c in finalists if _has_words(rules, c.text, own.include)]
                self.poems.append(
                    self._finish(request, rules, own, whole)
                    if whole
                    else self._with_words_placed(request, rules, own)
                )
        return self.poems


def _has_words(rules: Rulebook, text: str, words: Sequence[str]) -> bool:
    lines = rules.form.split(text)
    return all(any(word in line for line in lines) for word in words)


def write(model: Model, request: Request) -> list[Written]:
    brief = understand(request)
    if brief.form and not (request.form or request.template or request.reply):
        request = replace(request, form=brief.form)
    rules = compile_request(request)
    _require_possible(model, request, rules, brief)
    return _Writer(model, request).write(request, rules, brief)


def before_and_after(base: Model, tuned: Model, seed: int = 1) -> tuple[Written, Written]:
    """What a fine-tune changed: a poem from each model, with no request and the same seed."""
    return write(base, Request(seed=seed))[0], write(tuned, Request(seed=seed))[0]
