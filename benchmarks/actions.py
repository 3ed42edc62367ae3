"""How long each action takes in Chromium, on the command line and from Python, small and large."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import psutil
from browser import box, chromium, press, server, tab, visit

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
        time.sleep(6)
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


def in_the_browser(home: Path, large: Path) -> None:
    with server(home) as app, chromium() as browser:
        page = visit(browser, app.url)
        time.sleep(10)  # the server loads its libraries in the background

        def until_drawn(label: str, name: str, action: Callable[[], object]) -> None:
            """From the action until the view has changed and its figures are painted."""
            state = f"[...document.querySelectorAll('#{name} .parts > *')].map(slot => slot.source ?? slot.shown).join()"
            page.evaluate(f"() => {{ window.before = {state} }}")
            painted = f"() => Promise.all([...document.querySelectorAll('#{name} .figure')].map(slot => slot.painting))"
            timed(
                f"browser: {label}",
                lambda: (
                    action(),
                    page.wait_for_function(
                        f"() => {{ const now = {state}; return now && now !== window.before }}"
                    ),
                    page.evaluate(painted),
                ),
            )

        until_drawn("Write", "desk", lambda: page.click("#write"))
        until_drawn("click a character", "desk", page.locator("#desk .character").nth(9).click)
        until_drawn("Write 五律 on a sentence", "desk", lambda: press(page, "homesick"))
        until_drawn("open the map", "map", lambda: tab(page, "Embeddings"))
        until_drawn("t-SNE of 600", "map", lambda: press(page, "among the clusters"))
        until_drawn("back to PCA", "map", page.get_by_label("PCA").click)
        until_drawn("open the routes", "routes", lambda: tab(page, "Routes to meaning"))
        until_drawn("open the cosines", "cosines", lambda: tab(page, "Cosine"))
        until_drawn("open Check", "verdict", lambda: tab(page, "Check"))
        until_drawn("open Inside", "next", lambda: tab(page, "Inside"))
        until_drawn(
            "pick the next character", "next", page.locator("#next button.bar:enabled").first.click
        )
        until_drawn("open the gates", "states", lambda: tab(page, "Gates and attention"))
        until_drawn("open Train", "run", lambda: tab(page, "Train"))
        until_drawn(
            "import 10,000 poems",
            "corpus-report",
            lambda: page.locator("#corpus-files input[type=file]").set_input_files(large),
        )
        for way in ("From scratch", "Learn my style"):
            page.get_by_label(way).click()
            time.sleep(5)  # as long as it takes to read the plan; a worker loads meanwhile
            timed(
                f"browser: Train ({way}, 10,000 poems), to the first point",
                lambda: (
                    page.click("#train"),
                    page.wait_for_selector("#run:has(.status:has-text('Training')) .figure"),
                ),
            )
            time.sleep(3)
            timed(
                f"browser: Stop ({way}), to a usable model",
                lambda: (page.click("#stop"), page.wait_for_selector("#run [data-act=use]")),
            )
        timed("browser: what it learned", lambda: page.wait_for_selector("#learned .paper"))

        def export() -> None:
            with page.expect_download():
                press(page, "Export the report")

        timed("browser: export a report of that model", export)
        # Last, because WebGL in software slows whatever follows it.
        tab(page, "Embeddings", "Map")
        press(page, "Vectors, axes")
        time.sleep(2)
        until_drawn("PCA of 8,000", "map", lambda: box(page, "map-count").fill("8000"))
        until_drawn("search in 8,000", "map", lambda: box(page, "search").fill("酒"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        song, files = (
            download.get("song")[::24],
            (Path(scratch, "small.txt"), Path(scratch, "large.txt")),
        )
        for path, count in zip(files, (100, 10_000), strict=True):
            export_poems(song[:count], path)
        in_python(files[1])
        on_the_command_line(*files)
        in_the_trainer(Path(scratch), files)
        in_the_browser(Path(scratch, "home"), files[1])
