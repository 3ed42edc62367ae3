"""A topic may name a form, an acrostic, a rhyme or a manner. At the first press of Write these go
into the controls, and after that the controls have the last word."""

from dataclasses import asdict

from poetry_core.poem.record import FORMS
from poetry_core.prosody.tunes import find_tune
from poetry_core.text import InputError
from poetry_core.ui.controls import Updates, default, is_listed
from poetry_core.ui.visit import Visit
from poetry_core.ui.write_tab.controls import SET_BY_EXAMPLES, Controls
from poetry_core.writing.brief import understand
from poetry_core.writing.request import Request
from poetry_core.writing.wishes import Settings

_QUATRAIN = 4  # lines
_SLIDERS = ("length", "count")
_KEPT_IF_FILLED = ("template", "rhyme", "book", "manner")


def _listed_name(form: str, controls: Controls) -> str:
    """A topic may call a tune by any of its names, and the menu by one."""
    tune = find_tune(form)
    if tune is None:
        return form
    is_variant = tune != find_tune(tune.name) and is_listed(controls["tune"], tune.label)
    return tune.label if is_variant else tune.name


def _settings_in(topic: str) -> Settings:
    try:
        return understand(Request(topic=topic)).settings
    except InputError:  # Write gives the reason, unless subject words stand in for the topic
        return Settings()


def _asked_by(topic: str, controls: Controls, visit: Visit) -> dict[str, str | int]:
    """Values for the controls, by name."""
    settings = _settings_in(topic)
    values: dict[str, str | int] = {
        name: value for name, value in asdict(settings).items() if value and name != "form"
    }
    if settings.manner not in visit.model.config.manners:  # a note under the poem says so
        values.pop("manner", None)
    if len(settings.acrostic) > _QUATRAIN:
        values["count"] = 2 * _QUATRAIN
    if shape := FORMS.get(settings.form):
        values |= {"tune": "", "length": shape[0], "count": len(shape)}
    elif settings.form:
        values["tune"] = _listed_name(settings.form, controls)
    return values


def follow_the_topic(controls: Controls, visit: Visit) -> Updates:
    """What the last topic put in the controls comes out, and what a new one asks for goes in."""
    topic, last_topic = visit[controls["topic"]].strip(), visit[controls["followed"]]
    if topic == last_topic:
        return {}
    updates: Updates = {controls["followed"]: topic}
    left_alone = SET_BY_EXAMPLES if visit.click.act == "example" else _SLIDERS
    for name, value in _asked_by(last_topic, controls, visit).items():
        if name not in left_alone and visit[controls[name]] == value:
            updates[controls[name]] = default(controls[name])
    cleared = visit.after(updates)
    for name, value in _asked_by(topic, controls, visit).items():
        is_filled = cleared[controls[name]] != default(controls[name])
        if not (is_filled and name in _KEPT_IF_FILLED):
            updates[controls[name]] = value
    return updates
