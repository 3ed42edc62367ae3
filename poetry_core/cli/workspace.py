"""The commands that serve the app and manage what it stores."""

import shutil
from argparse import Namespace
from pathlib import Path

from poetry_core import outputs
from poetry_core.cli.arguments import Commands, command
from poetry_core.cli.output import (
    show,
)
from poetry_core.text import Text, require_range
from poetry_core.workspace.workspace import OWN, Workspace, shipped_models


def serve(options: Namespace) -> None:
    from poetry_core.ui.server import launch

    if options.port is not None:
        require_range(Text("The port", "端口"), options.port, 1, 65_535)
    launch(options.host, options.port, open_browser=options.open, shared=options.shared)


def models(options: Namespace) -> None:
    workspace = Workspace.owner()
    if options.add:
        workspace.add_model(options.add)
    if options.rename:
        workspace.rename_model(OWN + options.rename[0], options.rename[1])
    if options.export:
        with outputs.writing(Path(options.export[1]), outputs.MODEL) as scratch:
            shutil.copyfile(workspace.model_path(options.export[0]), scratch)
    if options.delete:
        workspace.own_model_path(OWN + options.delete).unlink()
    for name, path in (*shipped_models().items(), *workspace.models.files().items()):
        show(options, {"model": name, "file": str(path)}, f"{name}\t{path}")


def add_commands(top: Commands) -> None:
    add = command(top, "serve", serve, "start the web app").add_argument
    add("--host")
    add("--port", type=int)
    add("--open", action="store_true", help="open it in a browser")
    add("--shared", action="store_true", help="treat every browser as a visitor, even on loopback")

    add = command(
        top, "models", models, "list the models in your workspace, or change them"
    ).add_argument
    add("--add", type=Path, metavar="FILE")
    add("--rename", nargs=2, metavar=("NAME", "NEW"))
    add("--export", nargs=2, metavar=("NAME", "FILE"))
    add("--delete", metavar="NAME")
