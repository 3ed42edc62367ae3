"""The command line. Results go to standard output; progress and reports go to standard error."""

import io
import sys
from collections.abc import Sequence

from poetry_core.text import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    from poetry_core.cli.output import silence, tell
    from poetry_core.cli.parser import build_parser

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        options = build_parser().parse_args(arguments)
        options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # as in `tuiqiao corpus read … | head`
        silence(sys.stdout)
    except (InputError, OSError) as error:
        tell("tuiqiao: " + " ".join(str(error).split()))
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
