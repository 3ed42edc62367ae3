"""Twenty visitors at once, on loopback, against the app as a Space runs it. Bounded in count and time.

Each visitor calls the page's own panels, as a browser would.
"""

import argparse
import json
import random
import secrets
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import httpx
import numpy as np
import psutil

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browser import server

from poetry_core.corpus import download


class Size(NamedTuple):
    visitors: int
    rounds: int  # of writing and exploring, with pauses
    bursts: int  # of ten requests from each visitor, without
    runs: int  # of training, meanwhile


FULL, SHORT = Size(20, 4, 10, 20), Size(3, 1, 1, 2)
THINKING = 2.0, 6.0  # seconds between one visitor's clicks
STARTS = "春江花月夜山水风云天白日秋雨青红长东西南"


class Visitor:
    def __init__(self, url: str, start: str) -> None:
        headers = {"x-tuiqiao-visitor": secrets.token_hex(16)}
        self.http = httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False)
        self.start = start

    def call(self, panel: str, action: str = "", select: int = 0, **values: object) -> str:
        """The HTML of the answer. Every control is at its default, but for `values`."""
        click = {"act": "select", "value": str(select)} if select else {}
        asked = {"panel": panel, "action": action, "values": values, "click": click}
        reply = self.http.post("/tuiqiao/call", json=asked).raise_for_status()
        answer = json.loads(reply.content.splitlines()[-1])["answer"]
        assert not answer["refusal"] and not answer["failure"], answer
        return "".join(part.get("html", "") for view in answer["views"].values() for part in view)

    def write(self) -> float:
        began = time.perf_counter()
        page = self.call("desk", "write", start=self.start)
        assert f'data-subject="{self.start}' in page, "another visitor's poem"
        return time.perf_counter() - began

    def explore(self, turn: int) -> None:
        if turn % 4 == 0:
            assert "choice" in self.call("desk", "desk", select=1 + turn % 27)
        elif turn % 4 == 1:
            assert f">{self.start}<" in self.call("map", search=self.start)
        elif turn % 4 == 2:
            assert "secret" not in self.call("models"), "another visitor's model"
        else:
            assert "bar" in self.call("next")

    def browse(self, rounds: int) -> list[float]:
        pause, times = random.Random(self.start), []
        for turn in range(rounds):
            time.sleep(pause.uniform(*THINKING))
            times.append(self.write())
            time.sleep(pause.uniform(*THINKING))
            self.explore(turn)
        return times

    def hurry(self) -> None:
        """Ten requests without a pause."""
        self.write()
        for turn in (0, 1, 2, 3, 5, 6, 7, 9, 10):
            self.explore(turn)

    def train(self, corpus: str, seconds: int) -> None:
        settings = {"corpus": corpus, "way": "scratch", "seconds": seconds, "model-name": "secret"}
        self.call("train-status", "train", **settings)

    def is_training(self) -> bool:
        return 'data-state="ended' not in self.call("run")


def response_times(visitors: list[Visitor], trainer: Visitor, size: Size) -> None:
    def percentile() -> float:
        with ThreadPoolExecutor(len(visitors)) as pool:
            times = list(pool.map(lambda visitor: visitor.browse(size.rounds), visitors))
        return float(np.percentile(times, 95))

    quiet = percentile()
    trainer.train("tang", 120)
    time.sleep(6)
    assert trainer.is_training()
    busy = percentile()
    outlasted = "" if trainer.is_training() else " (the run ended before the visitors did)"
    trainer.call("train-status", "stop")
    while trainer.is_training():
        time.sleep(0.5)
    print(
        f"Write's 95th percentile with {len(visitors)} visitors: {quiet:.2f} s alone, "
        f"{busy:.2f} s while one trains{outlasted}, {busy / quiet:.2f}x",
        flush=True,
    )


def memory(visitors: list[Visitor], trainer: Visitor, size: Size, server: psutil.Process) -> None:
    def train_again_and_again() -> None:
        for _ in range(size.runs):
            trainer.train("starter", 5)
            while trainer.is_training():
                time.sleep(0.5)

    with ThreadPoolExecutor(len(visitors) + 1) as pool:
        training = pool.submit(train_again_and_again)
        for burst in range(1, size.bursts + 1):
            list(pool.map(Visitor.hurry, visitors))
            requests = 10 * len(visitors) * burst
            print(f"{requests} requests: {server.memory_info().rss // 2**20} MB", flush=True)
        training.result()
    saved = trainer.call("models").count('data-act="delete"')
    print(f"{saved} models saved: {server.memory_info().rss // 2**20} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--short", action="store_true", help="a minute or two, to see that it runs")
    size = SHORT if parser.parse_args().short else FULL
    with tempfile.TemporaryDirectory() as folder:
        home, tang = Path(folder, "home"), download.fetch("tang")
        (home / "corpora").mkdir(parents=True)
        shutil.copy(tang, home / "corpora")
        with server(home, SPACE_ID="load/test") as app:
            visitors = [Visitor(app.url, start) for start in STARTS[: size.visitors]]
            trainer = Visitor(app.url, "")
            visitors[0].hurry()
            time.sleep(12)  # the server is still loading libraries, which would flatter the ratio
            response_times(visitors, trainer, size)
            memory(visitors, trainer, size, psutil.Process(app.pid))
            assert "Traceback" not in app.log.read_text(encoding="utf-8")


if __name__ == "__main__":
    main()
