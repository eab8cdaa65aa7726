import gc
import secrets
import socket
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from proctor.cli.common import Directory, actor, needs_extra, study_root
from proctor.render.terminal import Terminal


def ui(
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="Default: any that is free.")
    ] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    directory: Directory = None,
) -> None:
    """See the study in your browser, live, and run its next unit from there.

    With no study it offers the demo, a wizard and your recent studies. It listens on loopback
    only, and records no human decision. Needs the `ui` extra.

    \b
    Examples:
      proctor ui
      proctor ui --port 8765 --no-browser
    """
    with needs_extra("ui"):
        import uvicorn

        from proctor.web.app import build
    from proctor.actions.init import is_study
    from proctor.web.session import Session

    actor(None)  # refuses inside a process that proctor started
    gc.set_threshold(200_000)  # unlike other commands, this one lives on and makes garbage
    root = study_root()
    with socket.create_server(("127.0.0.1", port)) as listener:
        session = Session(root or Path.cwd().resolve(), root if root and is_study(root) else None)
        port, token = listener.getsockname()[1], secrets.token_urlsafe(32)
        link = f"http://127.0.0.1:{port}/#token={token}"
        out = Terminal()
        out.line("Open this link, and keep it to yourself. Ctrl-C stops the server.")
        out.line((link, "bold cyan"), wrap=False)
        if browser and out.live:
            webbrowser.open(link)
        try:
            config = uvicorn.Config(
                build(session, port, token), log_level="warning", lifespan="off"
            )
            uvicorn.Server(config).run([listener])
        finally:
            session.close()
