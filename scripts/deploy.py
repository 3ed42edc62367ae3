"""Deploy the app to a Hugging Face Space. Log in first, with `hf auth login`.

python scripts/deploy.py YOU/tuiqiao [--hardware zero-a10g]
python scripts/deploy.py --stage FOLDER    # only assemble the files, to look at or rehearse
"""

import argparse
import re
import shutil
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
APP = ("app.py", "poetry_core", "assets", "data", "docs", "LICENSE", "README.zh.md")
ZERO_GPU, ZERO_GPU_TORCH = "zero-a10g", "2.11.0"  # the newest torch that ZeroGPU lists
CPU_BASIC = "cpu-basic"
REFUSALS = {
    401: "Log in first, with `hf auth login`.",
    402: f"That hardware needs a paid Hugging Face plan. A free account can try --hardware {ZERO_GPU}.",
    403: "Your token may not write to that Space. Check its name and the token's permissions.",
}
FRONT_MATTER = """---
title: 推敲 Tuiqiao
emoji: 🖌️
colorFrom: red
colorTo: yellow
sdk: gradio
sdk_version: {gradio}
python_version: "3.12"
app_file: app.py
license: mit
short_description: Train a poet in a minute; write verse that keeps metre
---

"""


def stage(folder: Path, hardware: str) -> None:
    """Only the files named in APP are copied, so nothing else in the checkout can be published."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in APP:
        if (ROOT / name).is_dir():
            shutil.copytree(
                ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__", ".*")
            )
        else:
            shutil.copy(ROOT / name, folder)
    requirements = (ROOT / "requirements.txt").read_text(encoding="utf-8")
    gradio = re.findall("^gradio==(.*)", requirements, re.MULTILINE)[0]
    # A Space installs gradio itself, from sdk_version, with extras that may want another pydantic.
    requirements = re.sub("^(gradio|pydantic)==.*\n", "", requirements, flags=re.MULTILINE)
    if hardware == ZERO_GPU:
        requirements = re.sub(
            "^torch==.*", f"torch=={ZERO_GPU_TORCH}", requirements, flags=re.MULTILINE
        )
    readme = FRONT_MATTER.format(gradio=gradio) + (ROOT / "README.md").read_text(encoding="utf-8")
    (folder / "requirements.txt").write_text(requirements, encoding="utf-8")
    (folder / "README.md").write_text(readme, encoding="utf-8")


def deploy(space: str, hardware: str | None, private: bool) -> str:
    """With no `hardware`, a new Space gets the basic one and an existing Space keeps its own."""
    from huggingface_hub import HfApi
    from huggingface_hub.errors import HfHubHTTPError

    hub = HfApi()
    try:
        url = hub.create_repo(
            space,
            repo_type="space",
            space_sdk="gradio",
            space_hardware=hardware or CPU_BASIC,
            private=private,
            exist_ok=True,
        )
        present = hub.get_space_runtime(url.repo_id).requested_hardware
        if hardware and hardware != present:
            hub.request_space_hardware(url.repo_id, hardware)
    except HfHubHTTPError as error:
        status = error.response.status_code
        raise SystemExit(REFUSALS.get(status, f"Hugging Face answered {status}: {error}")) from None
    hardware = hardware or present or CPU_BASIC
    with tempfile.TemporaryDirectory() as folder:
        stage(Path(folder), hardware)
        hub.upload_folder(
            repo_id=url.repo_id,
            repo_type="space",
            folder_path=folder,
            delete_patterns=["poetry_core/**", "assets/**", "data/**"],
            commit_message="Deploy Tuiqiao",
        )
    return str(url)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    target = parser.add_mutually_exclusive_group(required=True)
    target.add_argument("space", nargs="?")
    target.add_argument("--stage", type=Path, metavar="FOLDER")
    parser.add_argument("--hardware", choices=(CPU_BASIC, ZERO_GPU))
    parser.add_argument("--private", action="store_true")
    options = parser.parse_args()
    if options.stage:
        stage(options.stage, options.hardware or CPU_BASIC)
    else:
        print(deploy(options.space, options.hardware, options.private))
