import poetry_core
from poetry_core.poem.record import Poem
from poetry_core.writing.desk import Desk
from poetry_core.writing.request import Request
from poetry_core.writing.revision import Draft

TOWER = ("白日依山尽", "黄河入海流", "欲穷千里目", "更上一层楼")


def test_an_acrostic_survives_rewriting_any_poem_of_the_batch(shipped):
    asked = {"form": "五绝", "acrostic": "春江花月", "n": 2, "seed": 0}
    first, second = (
        Desk.of(each, Request(**asked)) for each in poetry_core.write(shipped, **asked)
    )
    desk = first.then(second)
    for _ in range(2):
        desk = desk.rewrite(shipped, desk.rewriting())
        assert desk.draft.text[::5] == "春江花月"


def test_rewriting_keeps_the_title_the_stops_and_a_locked_spelling(shipped):
    poem = Poem(TOWER, "，？，！", "登楼", "某", breaks=(2,)).shown_as(["白日依山盡", *TOWER[1:]])
    desk = Desk.holding(Draft(poem)).lock_line(0)
    after = desk.rewrite(shipped, desk.rewriting()).draft.poem
    assert after.shown[0] == "白日依山盡" and after.lines != TOWER
    assert after._replace(lines=TOWER, typed=poem.typed) == poem


def test_a_character_is_put_as_it_was_typed(shipped):
    desk = Desk.holding(Draft(Poem(TOWER))).select(shipped, 19).put(shipped, " 樓 ")
    assert (desk.poem.shown[3], desk.poem.lines) == ("更上一层樓", TOWER)
    assert desk.undo().poem.shown == TOWER
