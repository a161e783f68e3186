"""Serving the viewer on loopback."""

import os
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import uvicorn
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse

from glancesim.errors import InputError

_LOOPBACK = "127.0.0.1"
_SOLARA = {
    "SOLARA_APP": "glancesim.report.viewer.page",
    "SOLARA_MODE": "production",
    "SOLARA_TELEMETRY_MIXPANEL_ENABLE": "false",  # it would report each visit to a third party
    "SOLARA_CHECK_HOOKS": "off",  # it warns of Mesa's own code
    "SOLARA_THEME_SHOW_BANNER": "false",
    "SOLARA_THEME_LOADER": "plain",
}


def serve(port: int, on_ready: Callable[[str], None]) -> None:
    """Serve until interrupted. `on_ready` gets the address, at which requests wait until they can be answered."""
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InputError(f"port {port}: cannot be used ({os.strerror(error.errno or 0)}); choose another") from None
    with listener, suppress(KeyboardInterrupt):
        os.environ.update(_SOLARA)
        from solara.server.starlette import app  # it reads its settings as it is imported

        port = listener.getsockname()[1]
        config = uvicorn.Config(_own_pages_only(app, port), log_level="warning", timeout_graceful_shutdown=1)
        on_ready(f"http://localhost:{port}")
        uvicorn.Server(config).run([listener])


def _own_pages_only(app: Any, port: int) -> Any:
    """Any web page that the user has open could otherwise talk to a loopback server."""
    hosts = {f"{name}:{port}" for name in ("localhost", _LOOPBACK)}

    async def guarded(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] != "lifespan":
            headers = Headers(scope=scope)
            host = headers.get("host")
            if host not in hosts or headers.get("origin", f"http://{host}") != f"http://{host}":
                await PlainTextResponse("This viewer answers its own page only.", 403)(scope, receive, send)
                return
        await app(scope, receive, send)

    return guarded
