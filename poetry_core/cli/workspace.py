"""The commands that serve the app and manage what it stores."""

import shutil
from argparse import Namespace
from pathlib import Path

from poetry_core import outputs
from poetry_core.cli.arguments import Commands, command
from poetry_core.cli.output import show
from poetry_core.text import Text, require_range
from poetry_core.workspace.refs import Ref
from poetry_core.workspace.workspace import Workspace, shipped_models


def serve(options: Namespace) -> None:
    from poetry_core.ui.server import launch

    if options.port is not None:
        require_range(Text("The port", "端口"), options.port, 1, 65_535)
    launch(options.host, options.port, open_browser=options.open, shared=options.shared)


def models(options: Namespace) -> None:
    from poetry_core.workspace.jobs import delete_model, rename_model

    workspace = Workspace.owner()
    if options.add:
        workspace.add_model(options.add)
    if options.rename:
        old, new = options.rename
        rename_model(workspace, Ref.parse(old), new)
    if options.export:
        name, file = options.export
        source = workspace.model_path(Ref.parse(name))
        with outputs.writing(Path(file), outputs.MODEL) as scratch:
            shutil.copyfile(source, scratch)
    if options.delete:
        delete_model(workspace, Ref.parse(options.delete))
    listed = dict(shipped_models())
    for name, path in workspace.models.files().items():
        # A file that was put in the folder by hand may have a shipped model's name.
        listed[str(Ref(name, own=name in listed))] = path
    for name, path in listed.items():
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
