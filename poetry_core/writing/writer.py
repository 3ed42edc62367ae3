"""From a request to finished poems, each with an honest account of what it does not keep."""

import secrets
from collections import Counter
from dataclasses import dataclass

import torch

from poetry_core.corpus.poem import punctuate
from poetry_core.corpus.script import han_only, traditional, typed
from poetry_core.models.model import Model
from poetry_core.prosody.checker import check
from poetry_core.prosody.forms import EITHER, LEVEL
from poetry_core.prosody.tunes import tunes
from poetry_core.text import InputError, Text
from poetry_core.writing.ranking import merits, pick
from poetry_core.writing.request import Request
from poetry_core.writing.rulebook import Rulebook, compile_request
from poetry_core.writing.sampling import Steering, sample
from poetry_core.writing.topic import random_subjects, topic_characters

_ROUND = 4  # poems chosen from one batch of candidates
_ROUND_CHARACTERS = 1600  # in a batch; long forms get fewer candidates, so that a click stays quick
_FEWEST_CANDIDATES, _MOST_CANDIDATES = 16, 48
_UNRANKED_ROUND = 128


@dataclass(frozen=True)
class Written:
    lines: tuple[str, ...]
    form: str
    stops: str
    seed: int
    copied: tuple[bool, ...]  # for each line, whether it is among the training poems
    notes: tuple[Text, ...]  # rules that could not be kept, and characters the model lacks
    keywords: str = ""

    def __str__(self) -> str:
        return punctuate(self.lines, self.stops)

    def as_dict(self) -> dict[str, object]:
        tune = {"tune": self.form} if self.form in tunes() else {}
        notes = [note.en for note in self.notes]
        return {
            "lines": list(self.lines),
            "form": self.form,
            **tune,
            "seed": self.seed,
            "copied": list(self.copied),
            "notes": notes,
        }


def _keeps_rhyme(text: str, rules: Rulebook) -> bool:
    for rhyme in rules.rhymes:
        ends = [
            at
            for at in rhyme.positions
            if at not in rules.repeats and rules.book.readings(text[at])
        ]
        tones = rules.patterns[0]
        options = [
            {
                r.group
                for r in rules.book.readings(text[at])
                if tones[at] == EITHER or r.level == (tones[at] == LEVEL)
            }
            for at in ends
        ]
        if rhyme.groups is not None:
            options.append(set(rhyme.groups))
        if len({text[at] for at in ends}) < len(ends) or (
            options and not set.intersection(*options)
        ):
            return False
        if any(
            at not in rules.fixed and not rules.book.readings(text[at]) for at in rhyme.positions
        ):
            return False
    return True


def _shortfalls(model: Model, request: Request, rules: Rulebook, text: str) -> list[Text]:
    lines, found = rules.form.split(text), []
    free = {at for at in range(len(text)) if at not in rules.fixed}
    if request.rules == "strict":
        verdict = check(
            lines, form=rules.form.name if rules.form.tune else "", book=request.book, written=free
        )
        found += [fault.message for fault in verdict.faults]
    if not found and not _keeps_rhyme(text, rules):
        found.append(Text("The rhyme is not kept.", "未能押韵。"))
    if rules.tidy:
        counts = Counter(
            c
            for at, c in enumerate(text)
            if at not in rules.repeats and (at == 0 or c != text[at - 1])
        )
        given = Counter(rules.fixed.values())
        if repeated := "".join(c for c, count in counts.items() if count > max(1, given[c])):
            found.append(Text(f"It repeats {repeated}.", f"重复用了“{repeated}”。"))
        own = [
            any(at in free for at in range(end + 1 - len(line), end + 1))
            for line, end in zip(lines, rules.form.ends, strict=True)
        ]
        if any(copied and is_own for copied, is_own in zip(model.copies(lines), own, strict=True)):
            found.append(
                Text("A line is copied from the training poems.", "有一句与训练用的诗相同。")
            )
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
        drawn = sample(model, rules, request, count, random, steering, len(chosen))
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
        shown = tuple(map(traditional, lines)) if request.traditional else lines
        poems.append(
            Written(
                shown,
                rules.form.name,
                rules.form.stops,
                seed,
                tuple(model.copies(lines)),
                (*notes, *found),
                steering.topic,
            )
        )
    return poems
