"""How long each action takes in Chromium, on the command line and from Python, small and large."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import psutil
from browser import box, chromium, press, server, settle, tab, visit
from playwright.sync_api import Page

import poetry_core
from poetry_core.corpus import download
from poetry_core.corpus.store import export_poems
from poetry_core.training.recipe import Recipe
from poetry_core.workspace.approval import approve
from poetry_core.workspace.jobs import Job
from poetry_core.workspace.quotas import OWNER
from poetry_core.workspace.refs import DEFAULT_MODEL, Ref
from poetry_core.workspace.trainer import Trainer
from poetry_core.workspace.workspace import Workspace

_READING_SECONDS = 5  # as long as it takes to read the Train tab; a worker loads meanwhile


def timed(label: str, action: Callable[[], object]) -> None:
    began = time.perf_counter()
    action()
    print(f"{time.perf_counter() - began:6.2f} s  {label}", flush=True)


def in_python(large: Path) -> None:
    model, poems = poetry_core.load(), poetry_core.read(large)
    poetry_core.write(model)
    timed("python: write 3 七绝", lambda: poetry_core.write(model, n=3))
    timed("python: write 3 沁园春", lambda: poetry_core.write(model, form="沁园春", n=3))
    timed("python: check 100", lambda: [poetry_core.check(poem.lines) for poem in poems[:100]])
    timed("python: read 10,000", lambda: poetry_core.read(large))


def on_the_command_line(small: Path, large: Path) -> None:
    for arguments in (
        "--help",
        "write",
        "write -n 100",
        "similar 月",
        "check {0}",
        "check {1}",
        "score {0}",
        "corpus read {1}",
        "vectors --out {0}.vectors",
    ):
        command = [
            sys.executable,
            "-m",
            "poetry_core",
            *(word.format(small, large) for word in arguments.split()),
        ]
        timed(
            "tuiqiao " + arguments.format("100 poems", "10,000 poems"),
            lambda c=command: subprocess.run(c, capture_output=True, check=True),
        )


def _until(condition: Callable[[], object]) -> None:
    while not condition():
        time.sleep(0.005)


def in_the_trainer(scratch: Path, files: tuple[Path, Path]) -> None:
    """Train and Stop without the browser's share, and what a waiting worker costs."""
    workspace, trainer = Workspace(scratch / "trainer", OWNER), Trainer()
    small, large = (workspace.add_corpus(path.stem, poetry_core.read(path)) for path in files)
    for label, corpus, base in (
        ("100 poems, Learn my style", small, DEFAULT_MODEL),
        ("10,000 poems", large, None),
        ("the Tang poems", Ref("tang"), None),
    ):
        job = Job("timed", Recipe(), base)
        approve(workspace, corpus, job)  # as the plan's line does
        trainer.warm_up()
        time.sleep(_READING_SECONDS)
        (worker,) = psutil.Process().children()
        print(f"{worker.memory_full_info().uss / 2**20:6.0f} MB a waiting worker's own memory")

        def train(corpus: Ref = corpus, job: Job = job) -> None:
            trainer.start(workspace, corpus, [job])
            _until(lambda: job.error or (job.run and job.run.points))

        def stop(job: Job = job) -> None:
            trainer.stop(workspace, wait=60)
            workspace.model_path(job.model)

        timed(f"trainer: {label}, to the first point", train)
        time.sleep(1)
        timed(f"trainer: {label}, Stop to a saved model", stop)


class Stopwatch:
    """Times an action inside the page: from its click, keystroke or upload, to the first frame
    after its result is there and that result's figures are painted."""

    _START = """(view) => {
        window.began = null;
        const start = (event) => (window.began ??= event.timeStamp);
        for (const type of ["click", "input"]) addEventListener(type, start, { capture: true, once: true });
        window.drawing = () => [...document.querySelectorAll(`${view} .parts > *`)].map((slot) => slot.source ?? slot.shown);
        window.before = drawing();
    }"""
    _END = """async ([view, result]) => {
        const isThere = () => (result ? document.querySelector(result) : drawing().some((part, n) => part !== before[n]));
        while (!isThere()) await new Promise((resolve) => setTimeout(resolve, 10));
        await Promise.all([...document.querySelectorAll(`${view} .figure`)].map((slot) => slot.painting));
        await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
        return (performance.now() - began) / 1000;
    }"""

    def __init__(self, page: Page, server_pid: int) -> None:
        self.page, self.server = page, psutil.Process(server_pid)

    def _cpu_seconds(self) -> tuple[float, float]:
        """The server's, and the browser's."""
        children = psutil.Process().children(recursive=True)
        browser = [child for child in children if "chrom" in child.name()]
        return sum(self.server.cpu_times()[:2]), sum(sum(each.cpu_times()[:2]) for each in browser)

    def __call__(
        self, label: str, view: str, action: Callable[[], object], result: str = ""
    ) -> None:
        """`result` is a selector to wait for. Without it, any change in the view will do."""
        settle(self.page)
        self.page.evaluate(self._START, f"#{view}")
        before = self._cpu_seconds()
        action()
        seconds = self.page.evaluate(self._END, [f"#{view}", result])
        server, browser = (
            now - then for now, then in zip(self._cpu_seconds(), before, strict=True)
        )
        spent = f"CPU: server {server:.2f}, browser {browser:.2f}"
        print(f"{seconds:6.2f} s  browser: {label} ({spent})", flush=True)


def _train_in_the_browser(page: Page, timer: Stopwatch, large: Path) -> None:
    timer("open Train", "run", lambda: tab(page, "Train"))
    time.sleep(_READING_SECONDS)
    files = page.locator("#corpus-files input[type=file]")
    timer("import 10,000 poems", "corpus-report", lambda: files.set_input_files(large))
    for way in ("From scratch", "Learn my style"):
        page.get_by_label(way).click()
        time.sleep(_READING_SECONDS)
        label = f"Train ({way}, 10,000 poems), to the first point"
        point = "#run:has([data-state=running]) .figure"
        timer(label, "run", lambda: page.click("#train"), point)
        time.sleep(3)
        label = f"Stop ({way}), to a usable model"
        timer(label, "run", lambda: page.click("#stop"), "#run [data-act=use]")
    settle(page)

    def export() -> None:
        with page.expect_download():
            press(page, "Export the report")

    timed("browser: export a report of that model", export)


def in_the_browser(home: Path, large: Path) -> None:
    with server(home) as app, chromium() as browser:
        page = visit(browser, app.url)
        time.sleep(12)  # the server loads its libraries in the background
        timer = Stopwatch(page, app.pid)
        timer("Write", "desk", lambda: page.click("#write"))
        timer("click a character", "desk", page.locator("#desk .character").nth(9).click)
        timer("Write 五律 on a sentence", "desk", lambda: press(page, "homesick"))
        timer("open the map", "map", lambda: tab(page, "Embeddings"))
        timer("t-SNE of 600", "map", lambda: press(page, "among the clusters"))
        timer("back to PCA", "map", page.get_by_label("PCA").click)
        timer("open the routes", "routes", lambda: tab(page, "Routes to meaning"))
        timer("open the cosines", "cosines", lambda: tab(page, "Cosine"))
        timer("open Check", "verdict", lambda: tab(page, "Check"))
        timer("open Inside", "next", lambda: tab(page, "Inside"))
        bar = page.locator("#next button.bar:enabled").first
        timer("pick the next character", "next", bar.click)
        timer("open the gates", "states", lambda: tab(page, "Gates and attention"))
        _train_in_the_browser(page, timer, large)
        # Last, because WebGL in software slows whatever follows it.
        tab(page, "Embeddings", "Map")
        press(page, "Vectors, axes")
        timer("PCA of 8,000", "map", lambda: box(page, "map-count").fill("8000"))
        timer("search in 8,000", "map", lambda: box(page, "search").fill("酒"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("python", "commands", "trainer", "browser"))
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as folder:
        scratch, song = Path(folder), download.get("song")[::24]
        small, large = scratch / "small.txt", scratch / "large.txt"
        export_poems(song[:100], small)
        export_poems(song[:10_000], large)
        measures = {
            "python": lambda: in_python(large),
            "commands": lambda: on_the_command_line(small, large),
            "trainer": lambda: in_the_trainer(scratch, (small, large)),
            "browser": lambda: in_the_browser(scratch / "home", large),
        }
        for name, measure in measures.items():
            if only in (None, name):
                measure()


if __name__ == "__main__":
    main()
