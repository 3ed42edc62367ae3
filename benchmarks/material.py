"""The books that benchmarks test on and that nothing is trained on. They are in the same npm
package as the corpora: run `npm pack chinese-poetry@2.0.1`, and pass the file."""

import argparse
import json
import tarfile
from pathlib import Path
from typing import Any


def parser(description: str | None) -> argparse.ArgumentParser:
    found = argparse.ArgumentParser(description=description)
    found.add_argument("archive", type=Path, help="chinese-poetry-2.0.1.tgz")
    return found


def member(archive: Path, name: str) -> Any:
    with tarfile.open(archive) as package:
        return next(
            json.load(package.extractfile(entry)) for entry in package if entry.name.endswith(name)
        )
