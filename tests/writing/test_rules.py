from dataclasses import replace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from poetry_core import write
from poetry_core.models.base import LanguageModel
from poetry_core.models.config import NetworkConfig
from poetry_core.poem.record import FORMS
from poetry_core.prosody.books import BOOKS, book
from poetry_core.prosody.checker import check
from poetry_core.prosody.forms import named_form
from poetry_core.prosody.tunes import tunes
from poetry_core.writing import writer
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


@settings(max_examples=250)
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
            free = set(range(len(text))) - set(rules.fixed)
            assert check(shape.split(text), form=form, book=request.book, written=free).faults == []
        for rhyme in rules.rhymes:
            ends = [text[at] for at in rhyme.positions if at not in rules.repeats]
            groups = [{reading.group for reading in rules.book.readings(end)} for end in ends]
            assert set.intersection(*groups) and len(set(ends)) == len(ends)


@pytest.mark.parametrize("name", list(tunes()))
def test_every_tune_can_be_written(shipped, name):
    rules, texts = noise_poems(shipped, Request(name), 2)
    assert [check(rules.form.split(text), form=name).faults for text in texts] == [[], []]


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
