"""What a person is told about a request: what cannot be done, and what a poem fell short of."""

from poetry_core.modelfile.model import Model
from poetry_core.poem.script import han_only, typed
from poetry_core.text import InputError, Text
from poetry_core.writing.brief import NOTHING_TO_HIDE, Brief
from poetry_core.writing.outcome import broken_rules
from poetry_core.writing.request import Request
from poetry_core.writing.rulebook import Rulebook
from poetry_core.writing.wording import can_choose

TOO_FEW = Text(
    "This model knows too few characters to keep every rule.",
    "这个模型认识的字太少，无法守住全部规则。",
)


def shortfalls_of(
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


def require_possible(model: Model, request: Request, rules: Rulebook, brief: Brief) -> None:
    if unknown := [c for c in han_only(typed(request.start)) if c not in model.vocabulary]:
        some = " ".join(model.openings[:5])
        raise InputError(
            f"This model has never seen {unknown[0]}, so it cannot start from it. Try {some}.",
            f"这个模型没见过“{unknown[0]}”，无法以它起句。可以试试：{some}。",
        )
    asked = " ".join((*rules.form.split(rules.fixed_text), *map(typed, brief.include)))
    if both := next((word for word in brief.avoid if word in asked), None):
        raise InputError(
            f"{both} is asked for, and is also to be avoided.", f"“{both}”既要用，又要避开。"
        )


def unwritable_names(model: Model, rules: Rulebook, brief: Brief) -> list[str]:
    """The first name of each subject that the model cannot name, and that nothing fixed names."""
    lines = rules.form.split(rules.fixed_text)

    def can_appear(name: str) -> bool:
        return can_choose(model, rules, name) or any(name in line for line in lines)

    return [names[0] for names in brief.subjects if not any(map(can_appear, names))]


def warnings_for(model: Model, rules: Rulebook, brief: Brief) -> list[Text]:
    notes = [brief.note] if brief.note else []
    if brief.has_nothing_to_hide:
        notes.append(NOTHING_TO_HIDE)
    manner = brief.settings.manner
    if manner and manner not in model.config.manners:
        notes.append(
            Text(
                f"This model has no manner called {manner}, so it wrote in its own.",
                f"这个模型没有学过“{manner}”的风格，只能按自己的写法来写。",
            )
        )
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
    for name in unwritable_names(model, rules, brief):
        notes.append(
            Text(
                f"This model lacks the characters to write {name}.",
                f"这个模型认识的字写不出“{name}”。",
            )
        )
    return notes
