"""Build the wheel, install it away from the checkout, and use it there."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[0] = str(ROOT / "tests")

import httpx  # noqa: E402
from browser import server  # noqa: E402
from gradio_client import Client  # noqa: E402

with tempfile.TemporaryDirectory() as scratch:
    site, home = Path(scratch, "site"), Path(scratch, "home")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", scratch, ROOT], check=True)
    subprocess.run(
        [*pip, "install", "--no-deps", "--target", site, *Path(scratch).glob("*.whl")], check=True
    )
    settings = {"PYTHONPATH": str(site), "TUIQIAO_HOME": str(home)}

    def run(*arguments: str) -> str:
        command = [site / "bin" / "tuiqiao", *arguments]
        return subprocess.check_output(
            command, cwd=scratch, env=os.environ | settings, encoding="utf-8"
        )

    assert str(site / "poetry_core" / "assets") in run("models"), "the checkout was used"
    assert len(run("write", "--form", "浣溪沙", "--topic", "春天的雨").strip()) == 48
    with server(home, (site / "bin" / "tuiqiao", "serve"), PYTHONPATH=str(site)) as app:
        assert "tuiqiao.mount" in httpx.get(app.url, trust_env=False).text
        assert len(Client(app.url, verbose=False).predict(api_name="/write")[0]["lines"]) == 4
    print("The wheel works.")
