"""What the page shows and accepts, as far as that needs no browser."""

import gradio as gr
import pytest
from hypothesis import given
from hypothesis import strategies as st

from poetry_core.modelfile.trace import as_opening
from poetry_core.poem.record import Poem
from poetry_core.ui.controls import accepted
from poetry_core.ui.desk.poem_text import as_text
from poetry_core.ui.numbers import percent, significant
from poetry_core.ui.page import build_page
from poetry_core.workspace.trainer import Trainer


@given(st.floats(1e-12, 1))
def test_a_number_keeps_its_digits_however_small(value):
    assert float(percent(value).removesuffix("%")) == pytest.approx(100 * value, rel=0.006)
    assert float(significant(-value, 5)) == pytest.approx(-value, rel=6e-5, abs=0)


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("鸟宿池边树，僧推月下门", "五绝"),
        ("朝辞白帝彩云间，千里江陵一日还。", "七绝"),
        ("白日依山尽，黄河入海流。欲穷千里目，更上一层楼。" * 2, "五律"),
    ],
)
def test_punctuation_does_not_change_how_verse_is_scored(text, form):
    bare = text.replace("，", "").replace("。", "")
    assert as_opening(text) == as_opening(bare) and as_opening(bare).form == form


def test_a_copy_has_the_tune_title_author_spelling_and_stanzas():
    poem = Poem(
        ("环佩", "知否"), "。？", "春恨", "某", "如梦令", typed=("环珮", "知否"), breaks=(1,)
    )
    assert as_text(poem) == "如梦令·春恨\n某\n环珮。\n\n知否？"


def test_a_half_typed_or_foreign_value_becomes_one_that_the_control_can_hold():
    slider = gr.Slider(5, 600, 60, step=5)
    sent = (2, 20, 1e9, None, "x", float("nan"))
    assert [accepted(slider, value) for value in sent] == [5, 20, 600, 60, 60, 60]
    assert accepted(gr.Radio(["a", "b"], value="b"), ["a"]) == "b"
    assert accepted(gr.Textbox("a"), None) == ""


def test_every_control_has_a_name_of_its_own_so_that_it_is_saved():
    components = build_page(Trainer()).blocks.values()
    shown = [
        each
        for each in components
        if isinstance(each, gr.components.FormComponent) and each.visible
    ]
    names = [each.elem_id for each in components if getattr(each, "elem_id", None)]
    assert len(shown) > 50 and all(each.elem_id for each in shown)
    assert len(names) == len(set(names))
