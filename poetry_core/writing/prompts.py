"""What a guided model is told of a brief, and what a poem is about when nobody has said."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle
from random import Random

from poetry_core.modelfile.model import Model
from poetry_core.models.batch import Prompt
from poetry_core.models.config import PLAIN_MANNER
from poetry_core.poem.record import FORMS
from poetry_core.poem.script import han_only, typed
from poetry_core.prosody.forms import Form
from poetry_core.text import InputError
from poetry_core.writing.brief import Brief
from poetry_core.writing.request import Request
from poetry_core.writing.titles import FREE_TITLES


def manner_of(model: Model, request: Request) -> int:
    manners, manner = model.config.manners, typed(request.manner)
    if manner and manner not in manners:
        known = ", ".join(manners) or "none"
        raise InputError(
            f"This model has no manner called {manner} (it has: {known}).",
            f"这个模型没有“{manner}”这种风格。",
        )
    return manners.index(manner) + 1 if manner else 0


def manners_for(model: Model, request: Request, brief: Brief, form: Form) -> list[int]:
    """The manners that a batch's poems take in turn. Unless one is chosen, a request is answered
    plainly and then as the old poets might: blind readers like the two about equally."""
    chosen, manners = manner_of(model, request), model.config.manners
    is_free = not (chosen or model.style) and PLAIN_MANNER in manners
    if is_free and brief.subjects and form.name in FORMS:
        return [manners.index(PLAIN_MANNER) + 1, 0]
    return [chosen]


def prompt_for(brief: Brief, manner: int, lines: int, random: Random) -> Prompt:
    """A title, and a few of the brief's words. Each call picks others, and the search keeps
    whichever the model does best with."""
    room = 3 if lines <= 4 else 4  # as many as the model was shown in training
    words = [typed(word) for word in brief.include]
    words += [random.choice(names) for names in brief.subjects]
    spare = min(max(room - len(words), 0), len(brief.images), 2)
    words = [*words[:room], *random.sample(brief.images, spare)]
    title = random.choice([brief.title, brief.usual_title or brief.title])
    return Prompt(han_only(typed(title)), tuple(words), brief.mood, manner)


def on_any_subject(brief: Brief, model: Model, random: Random) -> Iterator[Brief]:
    """Briefs without end, and no subject twice until all have had a turn. A model that has learned a
    style writes on its poet's own."""
    themes = model.style.themes if model.style else ()
    briefs = []
    for theme in themes:
        main, *images = theme.words
        title = theme.title or main
        briefs.append(replace(brief, title=title, subjects=((main,),), images=tuple(images)))
    if not briefs and model.config.guided:
        briefs = [replace(brief, title=title) for title in FREE_TITLES]
    random.shuffle(briefs)
    yield from cycle(briefs or [brief])
