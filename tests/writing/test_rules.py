from dataclasses import replace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from poetry_core import InputError, write
from poetry_core.models.base import LanguageModel
from poetry_core.models.config import NetworkConfig
from poetry_core.poem.record import FORMS
from poetry_core.poem.script import simplified
from poetry_core.prosody.books import BOOKS, book
from poetry_core.prosody.checker import check, check_poem
from poetry_core.prosody.forms import OTHER_FORMS, named_form
from poetry_core.prosody.senses import hear
from poetry_core.prosody.tunes import tunes
from poetry_core.writing import writer
from poetry_core.writing.constraints import Mask
from poetry_core.writing.hearing import Ear, sounds_of
from poetry_core.writing.outcome import broken_rules, poem_of
from poetry_core.writing.request import Request
from poetry_core.writing.rulebook import ConflictError, compile_request
from poetry_core.writing.sampling import sample

TOWER = ("白日依山尽", "黄河入海流", "欲穷千里目", "更上一层楼")


class Noise(LanguageModel):
    def __init__(self, size):
        super().__init__(NetworkConfig())
        self.size, self.random = size, torch.Generator().manual_seed(0)

    def step(self, batch, position, state):
        return 5 * torch.randn(len(batch.tokens), self.size, generator=self.random), None


def noise_poems(shipped, request, count=6):
    rules, model = (
        compile_request(request),
        replace(shipped, network=Noise(shipped.vocabulary.size)),
    )
    return rules, sample(model, rules, request, count, torch.Generator().manual_seed(0))


@settings(max_examples=60)
@given(
    form=st.sampled_from([*FORMS] * 5 + ["菩萨蛮", "如梦令", "西江月", "忆秦娥", "浣溪沙"]),
    fixed=st.dictionaries(
        st.integers(0, 55),
        st.sampled_from("春风花月夜山水人不长看思重中流楼秋东冬红去客一"),
        max_size=6,
    ),
    rhyme=st.sampled_from(["", "", "", "秋", "江", "雨"]),
    book_name=st.sampled_from(list(BOOKS)),
    temperature=st.sampled_from([0, 0.3, 1, 2]),
    top_k=st.sampled_from([0, 1, 50]),
    top_p=st.sampled_from([1, 0.5]),
)
def test_random_logits_and_requests_give_a_valid_poem_or_a_way_out(
    shipped, form, fixed, rhyme, book_name, temperature, top_k, top_p
):
    shape = named_form(form)
    template = "/".join(shape.split("".join(fixed.get(at, "_") for at in range(sum(shape.shape)))))
    request = Request(
        form,
        template=template,
        rhyme=rhyme,
        book=book_name,
        temperature=temperature,
        top_k=top_k,
        top_p=top_p,
    )
    try:
        compile_request(request)
    except ConflictError as conflict:
        request = conflict.nearest
    rules, texts = noise_poems(shipped, request, 3)
    for text in texts:
        assert all(text[at] == character for at, character in fixed.items() if at < len(text))
        if request.rules == "strict":
            verdict = check(rules.form.split(text), form=request.form, book=request.book)
            assert verdict.faults == []
            doubts = [remark.position for remark in verdict.remarks if remark.rule == "多音"]
            assert not any(map(rules.is_free, doubts))
        for rhyme in rules.rhymes:
            ends = [text[at] for at in rhyme.positions if at not in rules.repeats]
            groups = [{reading.group for reading in rules.book.readings(end)} for end in ends]
            assert set.intersection(*groups) and len(set(ends)) == len(ends)


@pytest.mark.parametrize(
    "name", [*list(tunes())[:8], *list(tunes())[12:400:60], "钗头凤", "临江仙4", "莺啼序"]
)
def test_tunes_can_be_written(shipped, name):
    rules, texts = noise_poems(shipped, Request(name), 2)
    assert [check(rules.form.split(text), form=name).faults for text in texts] == [[], []]


def test_every_tune_has_a_rulebook():
    for name, tune in tunes().items():
        assert compile_request(Request(name)).form.tune == tune


@given(
    st.text("重行长中相为几发空更一万两来人渐自看白", min_size=20, max_size=20),
    st.sampled_from(list(BOOKS)),
)
def test_the_mask_hears_what_the_checker_hears(shipped, text, book_name):
    rules = compile_request(Request("五绝", book=book_name))
    sounds = sounds_of(shipped.vocabulary, rules.book)
    tokens = torch.from_numpy(shipped.vocabulary.encode(text)).long()[None]
    fast = Ear(rules, sounds).heard(sounds.rhymes, tokens, torch.arange(20))[0]
    for row, readings in zip(fast, hear(rules.form.split(text), rules.book, {}), strict=True):
        heard = {rules.book.rhymes[number] for number in row.nonzero()[:, 0]}
        assert heard == {reading.rhyme for reading in readings if reading.usual}


def test_the_mask_reads_by_sense(shipped):
    mask, vocabulary = (
        Mask(compile_request(Request("五绝")), shipped.vocabulary),
        shipped.vocabulary,
    )

    def tokens(*texts):
        rows = [vocabulary.encode(text.ljust(20, "□")).tolist() for text in texts]
        return torch.tensor(rows)

    def allows(before, character):
        return bool(mask.allowed(tokens(before), len(before))[0, vocabulary.id(character)])

    assert allows("独上最高峰云山几万", "重") and not allows("独上最高峰行囊日渐", "重")
    assert allows("红豆生南国春来发几枝愿君多采撷此物最", "相")
    assert allows("红豆生南国春来发几枝愿君多采撷此物最相", "思")
    lines = (
        "独上最高峰云山几万重",
        "独上最高峰行囊日渐重",
        "春水满池塘幽人独自行",
        "春水满池塘离人泪两行",
    )
    assert mask.misread(tokens(*lines), 10).tolist() == [False, True, True, False]


@pytest.mark.parametrize("name", ["郭珮琪", "李乾", "余光中"])
@pytest.mark.parametrize("in_traditional", [False, True])
def test_a_persons_characters_stay_theirs(shipped, name, in_traditional):
    request = Request(acrostic=name, traditional=in_traditional)
    rules, (text,) = noise_poems(shipped, request, 1)
    poem = poem_of(text, rules, request)
    assert "".join(line[0] for line in poem.shown).startswith(name)
    assert "".join(line[0] for line in poem.lines).startswith(simplified(name))


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"start": "书山有路勤为径"},
        {"start": "风声雨声读书声，声声入耳"},
        {"start": "海纳百川，有容乃大"},
        {"start": "正是江南好风景"},
        {"start": "年年岁岁花相似"},
        {"start": "发上等愿，结中等缘，享下等福"},
        {"template": "____/_______"},
        {"template": "_____/处处笑声高"},
        {"template": "___/_________", "acrostic": "新春", "rhyme": "花"},
    ],
)
def test_couplets_are_written_upper_line_first(shipped, fields):
    request = Request("对联", **fields)
    rules, texts = noise_poems(shipped, request)
    assert rules.form.parallel[0] == (0, 1)
    for text in texts:
        poem = poem_of(text, rules, request)
        assert "，".join(poem.lines).startswith(request.start)
        assert check_poem(poem).form.name == "对联" and check_poem(poem).faults == []
        assert broken_rules(text, rules, request) == []


def test_an_upper_line_that_ends_level_is_answered_only_under_looser_rules(shipped):
    with pytest.raises(ConflictError, match=r"舟 .*end oblique") as refusal:
        compile_request(Request("对联", "学海无涯苦作舟"))
    _, texts = noise_poems(shipped, refusal.value.nearest)
    assert all(False in book("pingshui").tones(text[-1]) for text in texts)


@pytest.mark.parametrize(
    ("poem", "form", "ends"),
    [
        ("登鹳雀楼\n王之涣\n白日依山尽，黄河入海流。\n欲穷千里目，更上一層樓。", "五绝", "_流_樓"),
        ("登鹳雀楼一\n白日依山尽\n黄河入海流\n欲穷千里目\n更上一层楼", "五绝", "_流_楼"),
        ("少小离家老大回，乡音无改鬓毛衰。儿童相见不相识，笑问客从何处来。", "七绝", "回衰_来"),
        ("春水满池塘，离人泪两行。落花风里舞，归燕雨中忙。", "五绝", "塘行_忙"),
        ("《江雪》\n千山鸟飞绝，万径人踪灭。孤舟蓑笠翁，独钓寒江雪。", "古绝", "绝灭_雪"),
        ("慈母手中线，游子身上衣。临行密密缝，意恐迟迟归。谁言寸草心，报得三春晖。", "", "_衣_归_晖"),
        ("如梦令\n昨夜雨疏风骤，浓睡不消残酒。试问卷帘人，却道海棠依旧。知否，知否？应是绿肥红瘦。", "如梦令", "骤酒_旧否否瘦"),
    ],
)  # fmt: skip
def test_a_reply_keeps_the_form_and_the_rhyme_characters(shipped, poem, form, ends):
    request = Request(reply=poem)
    rules, texts = noise_poems(shipped, request)
    assert rules.form.name == form
    assert "".join(rules.typed.get(end, "_") for end in rules.form.ends) == ends
    for text in texts:
        assert broken_rules(text, rules, request) == []
        if "衰" not in ends and form:
            assert check_poem(poem_of(text, rules, request)).faults == []


def test_a_first_line_of_the_wrong_length_is_refused_or_picks_its_pattern():
    for form, start in (
        ("七绝", "白日依山尽，"),
        ("浣溪沙", "明月几时有，把酒"),
        ("五绝", "春风吹又生了，"),
    ):
        with pytest.raises(InputError, match="but line 1 of"):
            compile_request(Request(form, start))
    assert compile_request(Request("临江仙", "梦后楼台高锁，")).form.shape[0] == 6
    assert compile_request(Request("临江仙")).form.shape[0] == 7


@pytest.mark.parametrize("name", OTHER_FORMS)
def test_the_forms_without_one_shape_can_be_written(shipped, name):
    request = Request(name)
    rules, texts = noise_poems(shipped, request)
    verdicts = [check(poem_of(text, rules, request).lines) for text in texts]
    assert all(verdict.form.name == name and verdict.regulated for verdict in verdicts)


def test_broken_rules_are_reported_under_each_setting():
    kept, unrhymed = "".join(TOWER), "".join(TOWER)[:-1] + "台"
    for request in (Request("五绝"), Request("五绝", rules="rhyme")):
        rules = compile_request(request)
        assert not broken_rules(kept, rules, request) and broken_rules(unrhymed, rules, request)
    request = Request("五绝", rhyme="花")
    assert broken_rules(kept, compile_request(request), request)


def test_a_conflict_names_the_character_and_the_rule(shipped):
    with pytest.raises(ConflictError, match=r"月 .*line 2, character 5 .*tone pattern") as refusal:
        write(shipped, template="_____/____月/_____/_____")
    (poem,) = writer.write(shipped, refusal.value.nearest)
    assert refusal.value.nearest.rules == "rhyme" and book("pingshui").find("月")[0] in [
        r.rhyme for r in book("pingshui").readings(poem.lines[3][4])
    ]


def test_the_form_follows_from_the_request(shipped):
    requests = (
        {"template": "春____/____舟/_____/_____"},
        {"acrostic": "春江花月夜"},
        {"start": "白日依山尽，黄"},
        {},
    )
    assert [write(shipped, **request)[0].form for request in requests] == [
        "五绝",
        "七律",
        "五绝",
        "七绝",
    ]
