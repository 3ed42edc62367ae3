"""Each tab's main path, in a real browser."""

import json
import re
import zipfile

import httpx
import psutil
import pytest
from browser import (
    MARKUP,
    box,
    changes,
    drag,
    plotted,
    poem_on,
    press,
    server,
    settle,
    tab,
    upload,
    visit,
)
from conftest import patchwork
from gradio_client import Client
from gradio_client.exceptions import AppError
from PIL import Image
from playwright.sync_api import expect

import poetry_core
from poetry_core.paths import SHIPPED_MODEL


def test_upload_train_watch_stop_write_and_look_at_the_vectors(browser, starter, tmp_path):
    records = [{"title": MARKUP, "content": str(poem)} for poem in patchwork(starter, 2500)]
    (tmp_path / "mine.json").write_text(json.dumps(records, ensure_ascii=False), encoding="gb18030")
    with server(tmp_path / "home") as app:
        page = visit(browser, app.url)
        tab(page, "Train")
        expect(page.locator("#plan")).to_contain_text("Learn my style")
        page.locator("#corpus-files input[type=file]").set_input_files(tmp_path / "mine.json")
        expect(page.locator("#corpus-report")).to_contain_text("gb18030")
        expect(page.locator("#corpus-report")).to_contain_text(MARKUP[:30])
        expect(page.locator("#plan")).to_contain_text("From scratch")
        press(page, "Advanced")
        box(page, "train-epochs").fill("100")
        box(page, "model-name").fill(MARKUP)
        page.click("#train")
        expect(page.locator("#run .status")).to_contain_text("Training")
        plotted(page, "run", 1)
        plot = page.locator("#run .figure").first
        drag(page, plot.locator(".nsewdrag"))
        page.wait_for_function(
            "() => !document.querySelector('#run .figure').layout.yaxis.autorange"
        )
        zoom = plot.evaluate("plot => plot.layout.yaxis.range")
        points = plotted(page, "run", plotted(page, "run") + 1)
        assert plot.evaluate("plot => plot.layout.yaxis.range") == zoom

        page.reload()
        assert plotted(page, "run", points) > points
        page.click("#stop")
        expect(page.locator("#run .status")).to_contain_text("Stopped")
        press(page, "Write with")
        expect(box(page, "model")).to_have_value(MARKUP)
        expect(page.locator("#desk .paper .source")).to_contain_text(f"By {MARKUP}")
        press(page, "Rules and sampling")
        box(page, "seed").fill("3")
        written = changes(page, lambda: page.click("#write"))
        # On loopback the app's models are the command line's, and a seed means the same in both.
        model = poetry_core.load(MARKUP)
        assert written == "".join(poetry_core.write(model, n=3, seed=3)[0].lines)

        tab(page, "Embeddings")
        count = model.counts[model.vocabulary.id("月")]
        expect(page.locator("#token")).to_contain_text(f"used {count:,} times")
        assert plotted(page, "map") and not page.locator(".view img").count() and page.mishaps == []

        tab(page, "Train")
        press(page, "Resume")
        expect(page.locator("#run .status")).to_contain_text("Training")
        workers = psutil.Process(app.pid).children(recursive=True)
        app.kill()
        _, alive = psutil.wait_procs(workers, timeout=30)
        assert workers and all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)
        assert poetry_core.write(poetry_core.load(MARKUP))
        page.context.close()


def test_writing_and_revising(page):
    openings = poetry_core.load().openings
    settle(page)
    slider = page.locator("#opening [type=range]")
    slider.fill("3")
    expect(box(page, "start")).to_have_value(openings[2])
    box(page, "start").fill(openings[9])
    expect(slider).to_have_value("10")
    expect(slider).to_have_attribute("aria-valuetext", openings[9])
    box(page, "length").fill("5")
    first = changes(page, lambda: page.click("#write"))
    assert len(first) == 20 and first[0] == openings[9]

    page.locator("#desk .character").nth(7).focus()
    page.keyboard.press("Enter")
    second = changes(page, page.locator("#desk .choice:not(.present)").first.click)
    assert [at for at in range(20) if first[at] != second[at]] == [7]
    page.locator("#desk .line-lock").nth(1).click()
    expect(page.locator("#desk .locked")).to_have_count(6)
    assert changes(page, lambda: press(page, "Rewrite"))[5:10] == second[5:10]
    assert changes(page, lambda: press(page, "Undo")) == second

    press(page, "Pinyin")
    expect(page.locator("#desk .sound")).to_have_count(20)
    with page.expect_download() as card:
        press(page, "Save card")
    picture = Image.open(card.value.path())
    ink = sum(picture.convert("L").histogram()[:60])
    assert picture.format == "PNG" and picture.height > picture.width > 800 and ink > 5000


def test_bad_input_and_conflicts_lose_nothing(page):
    before = poem_on(page)
    box(page, "start").fill(MARKUP)
    page.click("#write")
    expect(page.locator("#desk").get_by_text("can hold only Chinese characters")).to_be_visible()
    expect(page.get_by_text("只能用汉字")).to_be_hidden()
    box(page, "start").fill("明月白日落雪夜")
    page.click("#write")
    expect(page.locator("#desk .notice")).to_contain_text("cannot keep the tone pattern")
    assert poem_on(page) == before
    assert changes(page, page.locator("#desk .notice button").click).startswith("明月白日落雪夜")


def test_embeddings(page):
    tab(page, "Embeddings")
    press(page, "Play the training")
    expect(page.locator("#film .legend")).to_contain_text("colours")
    tab(page, "From text to vectors")
    expect(page.locator("#lookup")).to_contain_text("[1.927, 1.487, 0.901, -2.106, 0.678]")
    assert plotted(page, "lookup") == 17
    tab(page, "Cosine")
    sums = page.locator("#angle pre").inner_text()
    dot, one, other, cosine = map(
        float, re.search(r"θ = (\S+) / \((\S+) × (\S+)\) = (\S+),", sums).groups()
    )
    assert dot / (one * other) == pytest.approx(cosine, abs=0.001)
    box(page, "cosine-tokens").fill("寻 寻 x")
    expect(page.locator("#cosines")).to_contain_text("No vector for: x")
    expect(page.locator("#angle")).to_contain_text("θ = 0°")
    with page.expect_download() as export:
        press(page, "Export: Embedding Projector")
    # The Projector wants no header over the vectors, and one over metadata of two columns.
    with zipfile.ZipFile(export.value.path()) as archive:
        rows, (header, *labels) = (
            archive.read(name).decode().splitlines() for name in ("vectors.tsv", "metadata.tsv")
        )
    assert header == "token\tcount" and len(labels) == len(rows)
    assert len({len(list(map(float, row.split("\t")))) for row in rows}) == 1


def test_inside(page):
    tab(page, "Inside")
    page.locator("#next button.bar:enabled").first.dblclick(delay=150)
    settle(page)
    expect(box(page, "so-far")).to_have_value(re.compile("^鸟宿池边树，僧.$"))
    for written in range(8, 12):  # on past the end of the line
        page.locator("#next button.bar:enabled").first.click()
        expect(page.locator("#next .paper")).to_have_text(re.compile(f"^.{{{written}}}？"))
    tab(page, "Surprise")
    press(page, "狗咬人")
    expect(page.locator("#shifted")).to_contain_text("狗")
    tab(page, "Gates and attention")
    expect(page.locator("#unrolled pre")).to_be_in_viewport(ratio=1)
    press(page, "Tiny LSTM")
    expect(page.locator("#unrolled pre")).to_contain_text("σ(Wf·x")
    arrow = "cell => getComputedStyle(cell, '::after').color"
    cells = page.locator("#unrolled .cell")
    assert cells.nth(8).evaluate(arrow) == cells.first.evaluate(arrow)  # the chosen step's too
    press(page, "Tiny Transformer")
    expect(page.locator("#states")).to_contain_text("Head 3")
    tab(page, "Fading gradients")
    assert plotted(page, "gradients") == 56
    expect(page.locator("#gradients .legend")).to_contain_text("Tiny Transformer")


def test_a_visitors_models_are_theirs_alone(page, space, tmp_path):
    tab(page, "Train")
    (tmp_path / "bad.safetensors").write_bytes(b"junk" * 9)
    for path in (tmp_path / "bad.safetensors", SHIPPED_MODEL.with_stem("tiny-rnn")):
        upload(page, "model-upload", path)
        expect(
            page.get_by_text("is not a Tuiqiao model")
            if path.stem == "bad"
            else page.locator("#models input")
        ).to_be_visible()
    page.locator("#models input").fill("私藏")
    page.keyboard.press("Enter")
    expect(page.locator("#models input")).to_have_attribute("value", "私藏")
    expect(box(page, "model")).to_have_value("私藏")
    with page.expect_download() as download:
        page.locator("#models").get_by_role("button", name="Download").click()
    assert download.value.path().read_bytes() == path.read_bytes()

    with httpx.Client(
        base_url=space.url, headers={"x-tuiqiao-visitor": "c" * 32}, trust_env=False
    ) as other:
        assert other.get("/tuiqiao/download", params={"what": "model/my:私藏"}).status_code == 404
        (stored,) = other.post("/gradio_api/upload", files={"files": ("a.txt", b"a")}).json()
        assert other.get(f"/gradio_api/file={stored}").status_code == 404
    with pytest.raises(AppError, match="nothing called"):
        Client(space.url, verbose=False).predict(model="my:私藏", api_name="/write")
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator("#models").get_by_role("button", name="Delete").click()
    expect(page.locator("#models input")).to_have_count(0)
    expect(box(page, "model")).to_have_value(re.compile("shipped"))


def test_the_documented_api_example(space, capsys):
    manual = (SHIPPED_MODEL.parents[2] / "docs" / "cli-and-api.md").read_text(encoding="utf-8")
    example, names = re.search(r"```python\n(from gradio_client.*?)```", manual, re.DOTALL)[1], {}
    exec(example.replace("http://127.0.0.1:7860", space.url), names)
    assert names["verdict"]["regulated"] and len(names["poems"]) == 2 and len(names["near"]) == 5
    assert set(names["client"].view_api(return_format="dict")["named_endpoints"]) == {
        "/write",
        "/check",
        "/similar",
    }


def test_our_scripts_come_before_gradios(space):
    """If Gradio's page changes so that this fails, mend ui/head.py."""
    page = httpx.get(space.url, trust_env=False).text
    assert page.index("window.tuiqiao = {}") < page.index("window.gradio_config = ")
