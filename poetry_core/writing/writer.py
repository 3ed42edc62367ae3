"""From a request to finished poems, each with an honest account of what it does not keep."""

import secrets
from dataclasses import dataclass

import torch

from poetry_core.modelfile.model import Model
from poetry_core.poem.record import Poem
from poetry_core.poem.script import han_only, typed
from poetry_core.text import InputError, Text
from poetry_core.writing.outcome import broken_rules, poem_of
from poetry_core.writing.ranking import merits, pick
from poetry_core.writing.request import Request
from poetry_core.writing.rulebook import Rulebook, compile_request
from poetry_core.writing.sampling import Steering, sample_candidates
from poetry_core.writing.topic import random_subjects, topic_characters

_ROUND = 4  # poems chosen from one batch of candidates
_ROUND_CHARACTERS = 1600  # in a batch; long forms get fewer candidates, so that a click stays quick
_FEWEST_CANDIDATES, _MOST_CANDIDATES = 16, 48
_UNRANKED_ROUND = 128


@dataclass(frozen=True)
class Written:
    """A poem, with how it came to be."""

    poem: Poem
    form: str
    seed: int
    copied: tuple[bool, ...]  # for each line, whether it is among the training poems
    notes: tuple[Text, ...]  # rules that could not be kept, and characters the model lacks
    keywords: str = ""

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

    def as_dict(self) -> dict[str, object]:
        tune = {"tune": self.poem.tune} if self.poem.tune else {}
        return {
            "title": self.title,
            "lines": list(self.lines),
            "stops": self.stops,
            "form": self.form,
            **tune,
            "seed": self.seed,
            "copied": list(self.copied),
            "notes": [note.en for note in self.notes],
        }


def _shortfalls(model: Model, request: Request, rules: Rulebook, text: str) -> list[Text]:
    found, form = broken_rules(text, rules, request), rules.form
    free_lines = {form.locate(at)[0] for at in range(len(text)) if rules.is_free(at)}
    copied = model.copies(form.split(text))
    if rules.tidy and any(copied[number] for number in free_lines):
        found.append(Text("A line is copied from the training poems.", "有一句与训练用的诗相同。"))
    return found


def _steering(model: Model, request: Request) -> Steering:
    manners, manner = model.config.manners, typed(request.manner)
    if manner and manner not in manners:
        known = ", ".join(manners) or "none"
        raise InputError(
            f"This model has no manner called {manner} (it has: {known}).",
            f"这个模型没有“{manner}”这种风格。",
        )
    return Steering(
        topic_characters(request.topic, model), manners.index(manner) + 1 if manner else 0
    )


def write(model: Model, request: Request) -> list[Written]:
    rules, steering = compile_request(request), _steering(model, request)
    if unknown := [c for c in han_only(typed(request.start)) if c not in model.vocabulary]:
        some = " ".join(model.openings[:5])
        raise InputError(
            f"This model has never seen {unknown[0]}, so it cannot start from it. Try {some}.",
            f"这个模型没见过“{unknown[0]}”，无法以它起句。可以试试：{some}。",
        )
    notes = []
    if strange := "".join(
        dict.fromkeys(c for c in rules.fixed.values() if c not in model.vocabulary)
    ):
        notes.append(
            Text(
                f"The model has never seen {strange}, and wrote around it blindly.",
                f"模型没见过“{strange}”，前后文未必相称。",
            )
        )
    if unheard := "".join(
        dict.fromkeys(c for c in rules.fixed.values() if rules.tidy and not rules.book.readings(c))
    ):
        notes.append(
            Text(
                f"The rhyme book lacks {unheard}, so its tone and rhyme are unchecked.",
                f"韵书未收“{unheard}”，平仄与押韵未经核对。",
            )
        )
    seed = secrets.randbelow(10**6) if request.seed is None else request.seed
    random = torch.Generator().manual_seed(seed)
    # With the rules off or greedy decoding, the point is to see the model's own choice.
    ranked = request.rules != "off" and request.temperature > 0
    candidates = min(
        max(_ROUND_CHARACTERS // sum(rules.form.shape), _FEWEST_CANDIDATES), _MOST_CANDIDATES
    )
    chosen: list[tuple[str, list[Text]]] = []
    while (wanted := min(request.n - len(chosen), _ROUND if ranked else _UNRANKED_ROUND)) > 0:
        count = candidates if ranked else wanted
        if ranked and model.config.guided and not (steering.topic or rules.fixed):
            steering = steering._replace(subjects=random_subjects(wanted, count, random))
        drawn = sample_candidates(model, rules, request, count, random, steering, len(chosen))
        texts, order = drawn.texts, list(range(wanted))
        flaws = [_shortfalls(model, request, rules, text) for text in texts]
        if ranked:
            merit = merits(model, rules, drawn, steering.topic)
            merit -= 100 * torch.tensor([len(found) for found in flaws])
            order = pick(texts, merit.tolist(), wanted, [text for text, _ in chosen[-200:]])
        chosen += [(texts[index], flaws[index]) for index in order]

    poems = []
    for text, found in chosen:
        lines = rules.form.split(text)
        if found:
            found = [
                Text(
                    "This model knows too few characters to keep every rule.",
                    "这个模型认识的字太少，无法守住全部规则。",
                ),
                *found,
            ]
        poem, copied = poem_of(text, rules, request), tuple(model.copies(lines))
        poems.append(Written(poem, rules.form.name, seed, copied, (*notes, *found), steering.topic))
    return poems
