"""Answers that are slow, stopped or lost never replace something newer."""

from contextlib import contextmanager

import httpx
from browser import box, poem_on, press, settle, tab, upload
from conftest import patchwork
from playwright.sync_api import expect

CALLS = "**/tuiqiao/call"


@contextmanager
def held_back(page, panel, action):
    """`action` makes a call to the panel, which is answered only after the block."""
    held = []

    def hold(route):
        if route.request.post_data_json["panel"] == panel and not held:
            held.append(route)
        else:
            route.continue_()

    page.route(CALLS, hold)
    action()
    while not held:
        page.wait_for_timeout(50)
    yield
    page.wait_for_timeout(500)
    held[0].continue_()
    settle(page)


def test_a_refusal_outlasts_drawings_until_a_control_changes(page):
    tab(page, "Train")
    settle(page)
    with held_back(page, "train-status", page.get_by_label("Learn my style").click):
        page.click("#race")
    refusal = page.locator("#train-status .notice")
    expect(refusal).to_contain_text("no four to race")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    settle(page)
    expect(refusal).to_contain_text("no four to race")
    page.get_by_label("From scratch").click()
    expect(refusal).to_have_count(0)


def test_what_is_typed_while_an_answer_is_on_its_way_stays(page):
    tab(page, "Check")
    settle(page)
    typed = "白日依山尽，黄河入海流。欲穷千里目，更上一层楼。"
    with held_back(page, "verdict", lambda: press(page, "a couplet")):
        box(page, "poem-to-check").fill(typed)
    expect(box(page, "poem-to-check")).to_have_value(typed)
    assert poem_on(page, "verdict").startswith("白日依山尽")


def test_a_drawing_that_was_lost_is_asked_for_again(page):
    tab(page, "Check")
    settle(page)
    page.route(CALLS, lambda route: route.abort())
    box(page, "look-up").fill("重")
    expect(page.locator("#readings .notice")).to_contain_text("did not answer")
    page.unroute(CALLS)
    expect(page.locator("#readings")).to_contain_text("Reading of 重")
    expect(page.locator("#readings .notice")).to_have_count(0)


def test_slow_work_can_be_stopped_and_leaves_what_was_there(page, starter, tmp_path):
    text = "\n".join(map(str, patchwork(starter, 12_000)))
    (tmp_path / "long.txt").write_text(text, encoding="utf-8")
    tab(page, "Embeddings", "Routes to meaning")
    press(page, "Build the counts")
    settle(page)
    upload(page, "build-files", tmp_path / "long.txt")
    page.locator("#routes").get_by_role("button", name="Stop").click()
    expect(page.locator("#routes .notice")).to_contain_text("Stopped")
    expect(page.locator("#routes")).to_contain_text("built from: Starter")


def test_a_call_names_a_real_action_and_only_uploaded_files(space, starter, tmp_path):
    outside = tmp_path / "poems.txt"
    outside.write_text("\n".join(map(str, starter)), encoding="utf-8")
    headers = {"x-tuiqiao-visitor": "d" * 32}
    with httpx.Client(base_url=space.url, headers=headers, trust_env=False, timeout=60) as visitor:
        for asked in ([], {"panel": "none"}, {"panel": "desk", "action": "none"}):
            assert visitor.post("/tuiqiao/call", json=asked).status_code == 400
        values = {"corpus-files": [str(outside)]}
        asked = {"panel": "corpus-report", "action": "corpus-files", "values": values}
        assert "Choose a file" in visitor.post("/tuiqiao/call", json=asked).text
