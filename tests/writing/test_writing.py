from collections import Counter
from dataclasses import replace

import pytest
import torch
from conftest import KINDS

import poetry_core
from poetry_core import InputError, write
from poetry_core.poem.record import FORMS, Poem, shape_of
from poetry_core.prosody.books import book
from poetry_core.prosody.checker import check
from poetry_core.writing.desk import Desk
from poetry_core.writing.request import Request
from poetry_core.writing.revision import Draft, choices
from poetry_core.writing.sampling import draw, probabilities
from poetry_core.writing.stepwise import next_characters

TOWER = ("白日依山尽", "黄河入海流", "欲穷千里目", "更上一层楼")


@pytest.mark.parametrize("kind", KINDS)
def test_any_model_writes_and_revises(trained, kind):
    for form, shape in FORMS.items():
        (poem,) = write(trained[kind], form=form, topic="明月", seed=0)
        assert (
            shape_of(poem.lines) == shape
            and check(poem.lines).regulated
            and not poem.notes
            and poem.title
        )
    assert choices(trained[kind], Draft(poem.poem), 12).others


def test_no_stutter_and_no_copied_line(shipped):
    for poem in write(shipped, n=8, seed=0) + write(
        shipped, form="五绝", start="白日依山", temperature=0
    ):
        text = "".join(poem.lines)
        undoubled = [c for at, c in enumerate(text) if at == 0 or c != text[at - 1]]
        assert max(Counter(undoubled).values()) == 1 and not any(poem.copied)


def test_requests_combine_in_either_script(shipped):
    (poem,) = write(
        shipped,
        form="七絕",
        start="東風",
        acrostic="東山雲起",
        template="_______/______樓/_______/_______",
        topic="我想念家鄉的月亮",
        rhyme="尤",
        traditional=True,
        seed=1,
    )
    assert (
        "".join(line[0] for line in poem.lines) == "東山雲起"
        and poem.lines[0][1] + poem.lines[1][6] == "風樓"
    )
    assert poetry_core.check(poem.lines).rhymes == ["下平十一尤"] and "乡心" in poem.brief.words
    assert [
        line[-1] for line in write(shipped, acrostic="月秋水舟", acrostic_at="tail")[0].lines
    ] == list("月秋水舟")


def test_seeds_and_greed(shipped):
    assert write(shipped, n=2, seed=5) == write(shipped, n=2, seed=5) != write(shipped, n=2, seed=6)
    greedy = [
        [poem.lines for poem in write(shipped, temperature=0, n=3, seed=seed)] for seed in (1, 2)
    ]
    assert greedy[0] == greedy[1] and len(set(greedy[0])) == 3


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"start": "hello"}, "only Chinese"),
        ({"start": "氢"}, "never seen 氢"),
        ({"start": "春", "acrostic": "秋"}, "both 春 and 秋"),
        ({"form": "五绝", "acrostic": "一二三四五"}, "only 4 lines"),
        ({"form": "五绝", "template": "___/__"}, "needs 5 5 5 5"),
        ({"form": "十四行"}, "not a form"),
        ({"topic": "xyzzy"}, "not understood"),
        ({"include": "moon"}, "Chinese characters"),
        ({"include": "明月", "avoid": "月"}, "also to be avoided"),
        ({"form": "五绝", "include": "一二三四五六"}, "no room"),
        ({"temperature": float("nan")}, "temperature"),
        ({"n": 0}, "number of poems"),
        ({"manner": "莎士比亚"}, "no manner"),
    ],
)
def test_bad_requests(shipped, request_, cause):
    with pytest.raises(InputError, match=cause):
        write(shipped, **request_)


def test_a_model_that_cannot_rhyme_still_writes_and_says_so():
    poems = [
        Poem(tuple(("山水日月天" * 3)[n % 5 + shift :][:5] for shift in (0, n // 5, 2, 3)))
        for n in range(12)
    ]
    (poem,) = write(poetry_core.train(poems, steps=2), form="七律")
    assert (
        shape_of(poem.lines) == FORMS["七律"]
        and "too few characters" in poem.notes[0].en
        and len(poem.notes) > 1
    )


def test_draws_follow_the_probabilities():
    chances = torch.zeros(200).index_put(
        [torch.tensor([3, 63, 64, 199])], torch.tensor([0.1, 0.2, 0.3, 0.4])
    )
    drawn = draw(
        chances.log().repeat(20_000, 1), Request(temperature=1), torch.Generator().manual_seed(0)
    )[:, 0]
    assert (drawn.bincount() / 20_000).tolist() == pytest.approx(chances.tolist(), abs=0.01)
    assert set(drawn.tolist()) == {3, 63, 64, 199}


def test_top_k_and_top_p():
    logits = torch.tensor([[0.1, 0.5, 0.3, 0.1]]).log()
    chances, tokens = probabilities(logits, 1, 0, 0.7)
    assert tokens[0, :2].tolist() == [1, 2] and chances[0].tolist() == pytest.approx(
        [0.625, 0.375, 0, 0]
    )
    assert probabilities(logits, 0.5, 2, 1)[0][0].tolist() == pytest.approx([25 / 34, 9 / 34])


def test_locking_rewriting_and_undoing(shipped):
    desk = Desk(Draft(Poem(TOWER)), Request()).lock_line(1).toggle_lock(range(10, 11))
    rewritten = desk.rewrite(shipped, desk.rewriting())
    assert (
        rewritten.draft.text[5:11] == "黄河入海流欲"
        and rewritten.draft.lines[0] != TOWER[0]
        and rewritten.draft.verdict().regulated
    )
    assert rewritten.undo() == desk


def test_next_characters_show_what_the_rules_bar(shipped):
    request = Request("五绝", "白日依山尽黄河入海", temperature=1, top_k=0)
    options = next_characters(shipped, request).options
    assert all(option.allowed == (option.drawn > 0) for option in options)
    assert all(
        True in book("pingshui").tones(option.character) for option in options if option.allowed
    )
    best = options[0]
    lines = ("白日依山尽", "黄河入海" + best.character, *TOWER[2:])
    assert torch.tensor(shipped.score([lines])[0][9]).exp() == pytest.approx(
        best.believed, abs=1e-4
    )
    assert (
        sum(
            option.drawn > 0
            for option in next_characters(shipped, replace(request, top_k=3)).options
        )
        == 3
    )
