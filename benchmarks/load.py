"""Twenty visitors at once, on loopback, against the app as a Space runs it. Bounded in count and time.

Each visitor is a session that calls the page's own handlers, as a browser would.
"""

import json
import random
import secrets
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import psutil

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browser import server

from poetry_core.corpus import download

VISITORS, ROUNDS, THINKING = 20, 4, (2.0, 6.0)  # seconds between one visitor's clicks
STARTS = "春江花月夜山水风云天白日秋雨青红长东西南"


class Visitor:
    def __init__(self, url: str, config: dict[str, Any], start: str) -> None:
        self.http = httpx.Client(
            base_url=url,
            headers={"x-tuiqiao-visitor": secrets.token_hex(16)},
            timeout=120,
            trust_env=False,
        )
        self.session, self.start, self.config = secrets.token_hex(6), start, config
        self.widgets = {widget["id"]: widget["props"] for widget in config["components"]}

    def fire(
        self, element: str, event: str, click: tuple[str, object] | None = None, **values: object
    ) -> str:
        """Send an element's event with every widget at its default, but for `values` by element id."""
        target = next(key for key, props in self.widgets.items() if props.get("elem_id") == element)
        handler = next(
            d
            for d in self.config["dependencies"]
            if [target, event] in d["targets"] and d["backend_fn"]
        )
        data = [
            values.get(self.widgets[key].get("elem_id"), self.widgets[key].get("value"))
            for key in handler["inputs"]
        ]
        message = {
            "fn_index": handler["id"],
            "data": data,
            "session_hash": self.session,
            "event_data": click and {"act": click[0], "value": click[1], "subject": ""},
        }
        self.http.post("/gradio_api/queue/join", json=message).raise_for_status()
        with self.http.stream(
            "GET", "/gradio_api/queue/data", params={"session_hash": self.session}
        ) as stream:
            for row in stream.iter_lines():
                reply = json.loads(row[5:]) if row.startswith("data:") else {"msg": ""}
                if reply["msg"] == "process_completed":
                    assert reply["success"], reply
                    result = json.dumps(reply["output"]["data"], ensure_ascii=False)
        assert '"notice": "<' not in result, result  # a refusal
        return result

    def write(self) -> float:
        began = time.perf_counter()
        page = self.fire("write", "click", start=self.start)
        assert f'data-subject=\\"{self.start}' in page, "another visitor's poem"
        return time.perf_counter() - began

    def explore(self, turn: int) -> None:
        if turn % 4 == 0:
            assert "choice" in self.fire("desk", "select", ("select", 1 + turn % 27))
        elif turn % 4 == 1:
            assert f">{self.start}<" in self.fire("map", "expand", search=self.start)
        elif turn % 4 == 2:
            assert "secret" not in self.fire("models", "expand"), "another visitor's model"
        else:
            self.fire("next", "expand")

    def browse(self) -> list[float]:
        pause, times = random.Random(self.start), []
        for turn in range(ROUNDS):
            time.sleep(pause.uniform(*THINKING))
            times.append(self.write())
            time.sleep(pause.uniform(*THINKING))
            self.explore(turn)
        return times

    def train(self, corpus: str, seconds: int) -> None:
        settings = {"corpus": corpus, "way": "scratch", "seconds": seconds, "model-name": "secret"}
        self.fire("train", "click", **settings)

    def is_training(self) -> bool:
        return 'data-state=\\"ended' not in self.fire("run", "expand")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        home, tang = Path(folder, "home"), download.fetch("tang")
        (home / "corpora").mkdir(parents=True)
        (home / "corpora" / tang.name).write_bytes(tang.read_bytes())
        with server(home, SPACE_ID="load/test") as app, ThreadPoolExecutor(VISITORS) as pool:
            config, process = (
                httpx.get(f"{app.url}/config", trust_env=False).json(),
                psutil.Process(app.pid),
            )
            visitors, trainer = (
                [Visitor(app.url, config, start) for start in STARTS],
                Visitor(app.url, config, ""),
            )
            visitors[0].write()
            for turn in range(4):
                visitors[0].explore(turn)
            time.sleep(12)  # the server is still loading libraries, which would flatter the ratio

            def percentile() -> float:
                return float(np.percentile(list(pool.map(Visitor.browse, visitors)), 95))

            quiet = percentile()
            trainer.train("tang", 120)
            time.sleep(6)
            busy = percentile()
            assert trainer.is_training()
            trainer.fire("stop", "click")
            print(
                f"Write's 95th percentile: {quiet:.2f} s alone, {busy:.2f} s while one trains, {busy / quiet:.2f}x",
                flush=True,
            )

            def runs() -> None:
                for _ in range(20):
                    trainer.train("starter", 5)
                    while trainer.is_training():
                        time.sleep(0.5)

            def work(visitor: Visitor) -> None:
                visitor.write()
                for turn in (0, 1, 2, 3, 5, 6, 7, 9, 10):
                    visitor.explore(turn)

            training = threading.Thread(target=runs)
            training.start()
            for tenth in range(1, 11):
                list(pool.map(work, visitors))
                print(
                    f"{200 * tenth} requests: {process.memory_info().rss // 2**20} MB", flush=True
                )
            training.join()
            print(
                f"{len(list(home.rglob('*.safetensors')))} models saved: {process.memory_info().rss // 2**20} MB"
            )
            assert "Traceback" not in app.log.read_text(encoding="utf-8")


if __name__ == "__main__":
    main()
