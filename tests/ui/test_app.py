import json
import re

import httpx
import psutil
import pytest
from browser import box, chromium, poem_on, press, server, tab, visit
from conftest import patchwork
from gradio_client import Client
from gradio_client.exceptions import AppError
from PIL import Image
from playwright.sync_api import expect

import poetry_core
from poetry_core.paths import SHIPPED_MODEL

expect.set_options(timeout=90_000)
MARKUP = "<img src=x onerror=alert(1)>${1}{{2}}"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    """The app as a Space runs it, so that each test is a new visitor."""
    with server(
        tmp_path_factory.mktemp("space") / "home", SPACE_ID="test/test", OMP_NUM_THREADS="1"
    ) as process:
        yield process
        assert "Traceback" not in process.log.read_text(encoding="utf-8")


@pytest.fixture
def page(browser, space):
    page = visit(browser, space.url)
    yield page
    assert page.mishaps == []
    page.context.close()


def changes(page, action, name="desk"):
    before = page.locator(f"#{name} .poem").text_content()
    action()
    expect(page.locator(f"#{name} .poem")).not_to_have_text(before)
    return poem_on(page, name)


def plotted(page, name, more_than=0):
    """Wait until a view's first figure has more than so many points, and return how many."""
    script = f"() => {{ const t = document.querySelector('#{name} .figure')?.data?.[0]; const n = (t?.z ?? t?.y)?.length; return n > {more_than} && n }}"
    return page.wait_for_function(script).json_value()


def start_training(page, starter, tmp_path):
    records = [{"title": MARKUP, "content": str(poem)} for poem in patchwork(starter, 2500)]
    (tmp_path / "mine.json").write_text(json.dumps(records, ensure_ascii=False), encoding="gb18030")
    tab(page, "Train")
    press(page, "Bring your own poems")
    page.locator("#corpus-files input[type=file]").set_input_files(tmp_path / "mine.json")
    expect(page.locator("#corpus-report")).to_contain_text("gb18030")
    expect(page.locator("#corpus-report")).to_contain_text(MARKUP[:30])
    press(page, "Advanced")
    box(page, "train-epochs").fill("100")
    box(page, "model-name").fill(MARKUP)
    page.click("#train")
    expect(page.locator("#run .status")).to_contain_text("Training")
    return plotted(page, "run", 1)


def test_upload_train_watch_stop_write_and_look_at_the_vectors(browser, starter, tmp_path):
    with server(tmp_path / "home") as app:
        page = visit(browser, app.url)
        start_training(page, starter, tmp_path)
        plot = page.locator("#run .figure").first
        plot.scroll_into_view_if_needed()
        area = plot.locator(".nsewdrag").bounding_box()
        page.mouse.move(area["x"] + 50, area["y"] + 30)
        page.mouse.down()
        page.mouse.move(area["x"] + 250, area["y"] + 150, steps=3)
        page.mouse.up()
        page.wait_for_function(
            "() => !document.querySelector('#run .figure').layout.yaxis.autorange"
        )
        zoom = plot.evaluate("plot => plot.layout.yaxis.range")
        points = plotted(page, "run", plotted(page, "run") + 1)
        assert plot.evaluate("plot => plot.layout.yaxis.range") == zoom

        page.reload()
        tab(page, "Train")
        assert plotted(page, "run", points) > points
        page.click("#stop")
        expect(page.locator("#run .status")).to_contain_text("Stopped")
        press(page, "Write with")
        expect(box(page, "model")).to_have_value(MARKUP)
        press(page, "Rules and sampling")
        box(page, "seed").fill("3")
        written = changes(page, lambda: page.click("#write"))
        # On loopback the app's models are the command line's, and a seed means the same in both.
        assert written == "".join(poetry_core.write(poetry_core.load(MARKUP), n=3, seed=3)[0].lines)

        tab(page, "Embeddings")
        nearest = poetry_core.load(MARKUP).counts[poetry_core.load(MARKUP).vocabulary.id("月")]
        expect(page.locator("#token")).to_contain_text(f"used {nearest:,} times")
        assert plotted(page, "map") and not page.locator(".view img").count() and page.mishaps == []

        tab(page, "Train")
        press(page, "Resume")
        expect(page.locator("#run .status")).to_contain_text("Training")
        workers = psutil.Process(app.pid).children(recursive=True)
        app.kill()
        assert workers and all(
            p.status() == psutil.STATUS_ZOMBIE for p in psutil.wait_procs(workers, timeout=8)[1]
        )
        assert poetry_core.write(poetry_core.load(MARKUP))
        page.context.close()


def test_writing_and_revising(page):
    box(page, "opening").fill("3")
    expect(box(page, "start")).to_have_value(poetry_core.load().openings[2])
    box(page, "start").fill(poetry_core.load().openings[9] + "风")
    expect(box(page, "opening")).to_have_value("10")
    box(page, "length").fill("5")
    first = changes(page, lambda: page.click("#write"))
    assert len(first) == 20 and first[1] == "风"

    page.locator("#desk .character").nth(7).focus()
    page.keyboard.press("Enter")
    second = changes(page, page.locator("#desk .choice:not(.present)").first.click)
    assert [at for at in range(20) if first[at] != second[at]] == [7]
    page.locator("#desk .line-lock").nth(1).click()
    expect(page.locator("#desk .locked")).to_have_count(7)
    assert changes(page, lambda: press(page, "Rewrite"))[5:10] == second[5:10]
    assert changes(page, lambda: press(page, "Undo")) == second

    press(page, "Pinyin")
    expect(page.locator("#desk .sound")).to_have_count(20)
    with page.expect_download() as card:
        press(page, "Save card")
    width, height = Image.open(card.value.path()).size
    assert height > width > 800
    press(page, "☆ Keep")
    expect(page.locator("#desk summary")).to_contain_text("(1)")
    page.reload()
    page.locator("#desk summary").click()
    assert changes(page, page.locator("#desk details .slip").click) == second


def test_bad_input_and_conflicts_lose_nothing(page):
    before = poem_on(page)
    box(page, "start").fill(MARKUP)
    page.click("#write")
    expect(page.get_by_text("can hold only Chinese characters")).to_be_visible()
    expect(page.get_by_text("只能用汉字")).to_be_hidden()
    box(page, "start").fill("明月白日落雪夜")
    page.click("#write")
    expect(page.locator("#desk .notice")).to_contain_text("cannot keep the tone pattern")
    assert poem_on(page) == before
    assert changes(page, page.locator("#desk .notice button").click).startswith("明月白日落雪夜")


def test_checking_and_mending(page):
    tab(page, "Check")
    expect(page.locator("#verdict .wrong")).to_have_count(2)
    for left in (1, 0):
        page.locator("#verdict .wrong").first.click()
        page.locator("#verdict .choice:not(.present)").first.click()
        expect(page.locator("#verdict .wrong")).to_have_count(left)
    press(page, "a ci")
    expect(page.locator("#verdict .caption")).to_contain_text("如梦令")
    box(page, "look-up").fill("雲")
    expect(page.locator("#readings")).to_contain_text("上平十二文")


def test_embeddings(page):
    tab(page, "Embeddings")
    plotted(page, "map")
    point = page.locator("#map .point").first
    point.scroll_into_view_if_needed()
    point.hover(force=True)
    point.click(force=True)
    expect(page.locator("#token .big")).not_to_have_text("月")
    press(page, "Play the training")
    assert plotted(page, "film") == 200
    tab(page, "From text to vectors")
    expect(page.locator("#lookup")).to_contain_text("[1.927, 1.487, 0.901, -2.106, 0.678]")
    assert plotted(page, "lookup") == 17
    tab(page, "Routes to meaning")
    expect(page.locator("#routes .figure")).to_have_count(7)
    press(page, "Build the counts")
    box(page, "prose").fill("小猫喜欢吃鱼。小狗喜欢吃肉。")
    page.click("#build")
    expect(page.locator("#route-working")).to_contain_text("From 12 tokens")
    tab(page, "Cosine")
    box(page, "cosine-tokens").fill("寻 寻 氢")
    page.keyboard.press("Enter")
    expect(page.locator("#cosines")).to_contain_text("No vector for: 氢")
    expect(page.locator("#angle")).to_contain_text("θ = 0°")
    with page.expect_download() as export:
        press(page, "Export: word2vec")
    assert export.value.suggested_filename == "tuiqiao.txt"


def test_inside(page):
    tab(page, "Inside")
    page.locator("#next button.bar:enabled").first.click()
    expect(box(page, "so-far")).to_have_value(re.compile("^鸟宿池边树僧.$"))
    tab(page, "Surprise")
    press(page, "狗咬人")
    expect(page.locator("#shifted")).to_contain_text("狗")
    tab(page, "Gates and attention")
    expect(page.locator("#states .figure")).to_have_count(6)
    press(page, "Tiny RNN")
    expect(page.locator("#unrolled pre")).to_contain_text("tanh(W·x")
    press(page, "Tiny Transformer")
    expect(page.locator("#states")).to_contain_text("Head 3")
    tab(page, "Fading gradients")
    assert plotted(page, "gradients") == 56


def test_language_follows_the_browser_and_the_switch_is_remembered(browser, space):
    page = visit(browser, space.url, locale="zh-TW", viewport={"width": 390, "height": 800})
    expect(page.locator("#write")).to_have_text("写诗")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    press(page, "English")
    expect(page.locator("#write")).to_have_text("Write")
    page.reload()
    expect(page.locator("#write")).to_have_text("Write")
    page.context.close()


def test_a_visitors_models_are_theirs_alone(page, space, tmp_path):
    tab(page, "Train")
    (tmp_path / "bad.safetensors").write_bytes(b"junk" * 9)
    for path in (tmp_path / "bad.safetensors", SHIPPED_MODEL.with_stem("tiny-rnn")):
        with page.expect_file_chooser() as chooser:
            page.click("#model-upload")
        chooser.value.set_files(path)
        expect(
            page.get_by_text("is not a Tuiqiao model")
            if path.stem == "bad"
            else page.locator("#models input")
        ).to_be_visible()
    page.locator("#models input").fill("私藏")
    page.keyboard.press("Enter")
    expect(page.locator("#models input")).to_have_attribute("value", "私藏")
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
