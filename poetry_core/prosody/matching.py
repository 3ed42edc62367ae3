"""Which forms a poem's line lengths might be, and which form they just miss.

Editions punctuate one tune differently: a pause may be 、 or ， or nothing. So a tune must have
the poem's length and should rhyme where its lines end, and other breaks count for little.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

from poetry_core.poem.record import Shape
from poetry_core.prosody.forms import Form, regulated_form, tune_form
from poetry_core.prosody.tunes import Tune, patterns_by_length
from poetry_core.prosody.verdict import Finding
from poetry_core.text import Text

# What a difference in punctuation costs, where a fault costs 1.
_UNMARKED = {"。": 0.7, "，": 0.2, "、": 0.0}  # the poem runs on where the tune has this stop
_EXTRA_BREAK = 0.3
_COST_PER_LINE = 0.12  # the most that a poem can have, and still be taken for the tune
_NEAR = 3  # characters more or fewer


def break_cost(shape: Shape, tune: Tune) -> float:
    """How differently the poem and the tune, which are equally long, are cut into lines."""
    ends = {end - 1 for end in accumulate(shape)}
    cost = _EXTRA_BREAK * len(ends.difference(tune.ends))
    for end, stop in zip(tune.ends, tune.stops, strict=True):
        if end not in ends:
            cost += _UNMARKED[stop]
    return cost


def tunes_cut_like(shape: Shape) -> list[Tune]:
    """The tunes that the lines could be an edition of, the closest first."""
    costs = {tune: break_cost(shape, tune) for tune in patterns_by_length().get(sum(shape), ())}
    close = [tune for tune in costs if costs[tune] <= _COST_PER_LINE * len(shape)]
    return sorted(close, key=lambda tune: (costs[tune], -tune.poems))


def _stray_breaks(shape: Shape, form: Form) -> int:
    """The line ends that poem and form do not share, counting from the start or from the end."""

    def unmatched(one: Shape, other: Shape) -> int:
        from_start = set(accumulate(other))
        from_end = {end + sum(one) - sum(other) for end in from_start}
        return len(set(accumulate(one)) - from_start - from_end)

    return unmatched(shape, form.shape) + unmatched(form.shape, shape)


def distance(shape: Shape, form: Form) -> int:
    return _stray_breaks(shape, form) + abs(sum(shape) - sum(form.shape))


def closest(shape: Shape, forms: Iterable[Form]) -> Form:
    return min(forms, key=lambda form: (distance(shape, form), -_popularity(form)))


def _popularity(form: Form) -> int:
    return form.tune.poems if form.tune else 0


def nearest_regulated(shape: Shape) -> Form | None:
    """The regulated form that three lines in four are right for."""
    ((length, count),) = Counter(shape).most_common(1)
    is_a_slip = count >= 0.75 * len(shape) and abs(sum(shape) - length * len(shape)) <= _NEAR
    return regulated_form((length,) * len(shape)) if is_a_slip else None


def nearest_tune(shape: Shape) -> Form | None:
    """The tune that differs by a slip or two. Lines of one length are taken for old-style verse."""
    if len(set(shape)) == 1:
        return None
    lengths = range(sum(shape) - _NEAR, sum(shape) + _NEAR + 1)
    near = [tune_form(tune) for length in lengths for tune in patterns_by_length().get(length, ())]
    near = [form for form in near if distance(shape, form) <= 1 + len(shape) // 5]
    return closest(shape, near) if near else None


def length_faults(shape: Shape, form: Form) -> list[Finding]:
    """Where the lines part from the form's."""
    own = Form("", shape)
    wanted = {}  # the length that the form has for each differing line
    if len(shape) == len(form.shape):
        wanted = {line: size for line, size in enumerate(form.shape) if size != shape[line]}
    else:  # the lines cannot be paired off, so only the first difference is certain
        shared = set(form.ends)
        for line, end in enumerate(own.ends):
            start = own.positions(line).start
            if end not in shared and start <= form.ends[-1]:
                sizes = [other + 1 - start for other in form.ends if other >= start]
                wanted[line] = min(sizes, key=lambda size: abs(size - shape[line]))
                break
    faults = []
    for line, size in wanted.items():
        message = Text(
            f"Line {line + 1} has {shape[line]} characters, where the nearest pattern, {form.name}, has {size}.",
            f"第 {line + 1} 句有 {shape[line]} 字，而最接近的{form.name}此句是 {size} 字。",
        )
        faults.append(Finding("字数", own.positions(line).start, message))
    whole = Text(
        f"The poem has {sum(shape)} characters, and the nearest pattern, {form.name}, has {sum(form.shape)}.",
        f"全篇 {sum(shape)} 字，而最接近的{form.name}是 {sum(form.shape)} 字。",
    )
    return faults or [Finding("字数", None, whole)]
