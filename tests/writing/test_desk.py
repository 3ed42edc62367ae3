from dataclasses import replace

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


def test_an_offered_line_spares_a_locked_character_as_it_was_typed(shipped):
    request = Request(acrostic="郭珮琪", seed=0)
    desk = Desk.of(poetry_core.write(shipped, acrostic="郭珮琪", seed=0)[0], request)
    desk = desk.select_phrase(shipped, range(7, 14))
    changed = desk.put(shipped, desk.phrase.offers.others[0].word, is_own=False)
    assert changed.draft.text != desk.draft.text and changed.draft.poem.shown[1][0] == "珮"


def test_only_the_models_characters_turn_traditional(shipped):
    desk = Desk.holding(Draft(Poem(TOWER, title="登楼", author="余某")))
    desk = desk.select_phrase(shipped, range(0, 2)).put(shipped, "余晖")
    poem = desk.draft.in_traditional()
    assert (poem.shown[0], poem.title, poem.author) == ("余晖依山盡", "登樓", "余某")
    quoting = replace(desk.draft, poem=desk.draft.poem._replace(title="余晖依山尽"))
    assert quoting.in_traditional().title == "余晖依山盡"


def test_an_offer_follows_the_script_of_a_persons_poem(shipped):
    poem = Poem(TOWER).shown_as(("白日依山盡", "黃河入海流", "欲窮千里目", "更上一層樓"))
    desk = Desk.holding(Draft(poem, own=frozenset(range(20)))).select(shipped, 3)
    assert desk.put(shipped, "云", is_own=False).draft.poem.shown[0] == "白日依雲盡"
    assert desk.put(shipped, "云").draft.poem.shown[0] == "白日依云盡"


def test_a_long_couplet_and_an_old_quatrain_keep_their_forms(shipped):
    for asked in ({"form": "对联", "start": "细雨入江村，春风吹柳岸"}, {"form": "古绝"}):
        desk = Desk.of(poetry_core.write(shipped, **asked, seed=0)[0], Request(**asked))
        verdict = desk.rewrite(shipped, desk.rewriting()).draft.verdict()
        assert verdict.name == asked["form"] and verdict.regulated
        assert desk.select_phrase(shipped, range(10, 12)).phrase.offers.others


def test_a_rewrite_drops_the_wishes_that_the_poet_has_overruled(shipped):
    asked = {"reply": "，".join(TOWER) + "。", "include": ("春风",), "avoid": ("花",)}
    desk = Desk.of(poetry_core.write(shipped, **asked, seed=0)[0], Request(**asked))
    again = desk.rewrite(shipped, desk.rewriting()).draft.text
    assert "春风" in again and again[9::10] == "流楼"
    desk = desk.select(shipped, 9).put(shipped, "花")
    assert (desk.rewriting().reply, desk.rewriting().avoid) == ("", ())
