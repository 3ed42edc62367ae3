"""Fill .venv from a requirements file, once. It needs nothing but Python.

python scripts/install.py [requirements.txt]
"""

from __future__ import annotations

import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OLDEST, NEWEST = (3, 11), (3, 14)
CPU_BUILDS = "https://download.pytorch.org/whl/cpu"
NO_RUNTIME = (
    "PyTorch needs Microsoft's Visual C++ runtime, which this Windows lacks. Install it from "
    "https://aka.ms/vs/17/release/vc_redist.x64.exe and run this again."
)


def obstacle(system: str, machine: str, macos: str, python: tuple[int, int], bits: int = 64) -> str:
    """Why PyTorch has no build for this machine; empty if it has."""
    elsewhere = "Use another machine, or a Hugging Face Space (docs/deploying.md)."
    if not OLDEST <= python <= NEWEST:
        return "Tuiqiao needs Python 3.11 to 3.14, and this is {}.{}.".format(*python)
    if bits < 64:
        return "PyTorch needs a 64-bit Python, and this one is 32-bit."
    if system == "Darwin" and machine != "arm64":
        return f"PyTorch no longer supports Intel Macs. On Apple silicon, install an arm64 Python. Otherwise: {elsewhere}"
    if system == "Darwin" and int(macos.partition(".")[0] or 14) < 14:
        return f"PyTorch needs macOS 14 or newer, and this is {macos}. Update it. Otherwise: {elsewhere}"
    if system == "Windows" and machine.lower() == "arm64":
        return f"The PyTorch that Tuiqiao uses has no build for Windows on ARM. WSL works. Otherwise: {elsewhere}"
    return ""


def drop_socks_proxies() -> None:
    """A new pip cannot speak SOCKS, and fails outright where that is the proxy it is given."""
    for name in ("all_proxy", "https_proxy", "ALL_PROXY", "HTTPS_PROXY"):
        if os.environ.get(name, "").startswith("socks"):
            print(f"pip cannot use the SOCKS proxy in {name}, so the install goes without it.")
            del os.environ[name]


def runs(*command: str | Path, quiet: bool = False) -> bool:
    try:
        return subprocess.run(command, capture_output=quiet, cwd=ROOT, check=False).returncode == 0
    except OSError:
        return False


def make_environment(folder: Path) -> Path:
    """Its Python. An environment in which no install ever finished is made afresh, as it may have
    been made with a Python that cannot work."""
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    works = runs(python, "-c", "import pip", quiet=True)
    if works and (
        any(folder.glob("installed-*")) or runs(python, "-c", "import torch", quiet=True)
    ):
        return python
    if Path(sys.prefix).resolve() == folder.resolve():  # activated: its Python suits, and is in use
        runs(python, "-m", "ensurepip", quiet=True)
        return python
    if not runs(sys.executable, "-m", "venv", "--clear", folder):
        sys.exit("Python could not make a virtual environment. On Debian, install python3-venv.")
    return python


def take_cpu_torch(python: Path) -> None:
    """On Linux the usual torch brings about 3 GB of CUDA packages, of no use without an NVIDIA card.
    If the small build is out of reach, the usual one still works."""
    if platform.system() != "Linux" or shutil.which("nvidia-smi"):
        return
    (torch,) = re.findall(
        "^torch==.*", (ROOT / "requirements.txt").read_text("utf-8"), re.MULTILINE
    )
    patience = "--retries", "1", "--timeout", "10"
    if not runs(python, "-m", "pip", "install", "--no-deps", *patience, "-i", CPU_BUILDS, torch):
        print("PyTorch's small build is out of reach, so the usual one will be installed.")


def install(requirements: str, folder: Path) -> None:
    here = platform.system(), platform.machine(), platform.mac_ver()[0], sys.version_info[:2]
    if cause := obstacle(*here, bits=sys.maxsize.bit_length() + 1):
        sys.exit(cause)
    python = make_environment(folder)
    files = requirements, "requirements.txt", "pyproject.toml"
    wanted = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in files)).hexdigest()
    stamp = folder / ("installed-" + re.sub(r"[/\\]", "-", requirements))
    if stamp.exists() and stamp.read_text("utf-8") == wanted:
        return
    drop_socks_proxies()
    take_cpu_torch(python)
    if not runs(python, "-m", "pip", "install", "--prefer-binary", "-r", requirements, "-e", "."):
        sys.exit("The install failed; pip's message above has the cause. Run this again to retry.")
    if not runs(python, "-c", "import torch"):
        sys.exit(NO_RUNTIME if platform.system() == "Windows" else "PyTorch does not start here.")
    stamp.write_text(wanted, "utf-8")


if __name__ == "__main__":
    install(sys.argv[1] if sys.argv[1:] else "requirements.txt", ROOT / ".venv")
