"""Starting and stopping the page."""

import logging
import os
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock, Timeout
from flask import Flask
from werkzeug.serving import make_server

from panelist.errors import InputError
from panelist.web import actions, downloads, edits, screens
from panelist.web.access import HOST, Access
from panelist.web.process import warm_up
from panelist.web.runner import Runner
from panelist.web.workspace import Workspace

LARGEST_FORM_BYTES = 10**7  # uploads have a limit of their own


def create_app(workspace: Workspace, runner: Runner, access: Access) -> Flask:
    app = Flask(__package__)
    app.config.update(MAX_CONTENT_LENGTH=LARGEST_FORM_BYTES, MAX_FORM_MEMORY_SIZE=None)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.extensions.update(workspace=workspace, runner=runner)
    access.guard(app)
    for each in (screens, downloads, actions, edits):
        app.register_blueprint(each.routes)
    return app


def serve(folder: Path, port: int, open_browser: bool, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` gets the address once it answers."""
    os.umask(0o077)  # uploads and studies are for this user alone
    logging.getLogger("werkzeug").setLevel(logging.ERROR)  # its log of requests has the token
    root = folder.expanduser().resolve()
    if root.is_file():
        raise InputError(f"{folder} is a file. Give --dir a folder.")
    root.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(root / ".panelist-lock", timeout=0))
        except Timeout:
            raise InputError(f"Another page is using {root}. Stop it, or change --dir.") from None
        try:
            listener = held.enter_context(socket.create_server((HOST, port)))
        except OSError as error:
            raise InputError(f"Port {port}: {error.strerror}. Give another --port.") from None
        workspace, port = Workspace(root), listener.getsockname()[1]
        runner, access = Runner(workspace), Access(port)
        held.callback(runner.close)
        app = create_app(workspace, runner, access)
        server = make_server(HOST, port, app, threaded=True, fd=listener.fileno())
        warm_up()
        runner.resume()
        announce(access.address())
        if open_browser:
            address = access.single_use_address()
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever()
