"""Assemble the ASGI application, and run it on uvicorn."""

import os
import socket
from collections.abc import Sequence

import uvicorn
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from .. import __version__
from ..inference.checkpoint import ModelName
from .api_routes import create_api_router
from .editor_routes import create_editor_router
from .middleware import ErrorMiddleware, SameOriginMiddleware, handle_validation_error
from .service import Service

_LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")
_SHUTDOWN_TIMEOUT_SECONDS = 5


def create_app(
    *, max_request_bytes: int, models: Sequence[ModelName] = (), allowed_hosts: Sequence[str] = ()
) -> FastAPI:
    """Load the models and create the application.

    Args:
        max_request_bytes: The size above which a request body gets status 413.
        models: At most one model for each task, to use instead of the default.
        allowed_hosts: Names to accept in the Host header, besides those of loopback.

    Returns:
        The application.
    """
    service = Service(models)
    app = FastAPI(
        title="Warraq",
        version=__version__,
        summary="Transliterate Judeo-Arabic, and vocalise or romanize Arabic.",
        # These pages would load scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        # Exported traces could hold users' text in exception messages.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        exception_handlers={RequestValidationError: handle_validation_error},
        middleware=[
            Middleware(TrustedHostMiddleware, allowed_hosts=[*_LOOPBACK_HOSTS, *allowed_hosts], www_redirect=False),
            Middleware(SameOriginMiddleware),
            Middleware(ErrorMiddleware),
            Middleware(RequestBodyLimitMiddleware, max_body_size=max_request_bytes),
        ],
    )
    app.include_router(create_api_router(service))
    app.include_router(create_editor_router(service, max_request_bytes))
    return app


def open_socket(host: str, port: int) -> socket.socket:
    """Listen on `host` and `port`, so that an address in use is reported before any model is loaded.

    Args:
        host: A host name, or an IPv4 or IPv6 address.
        port: The TCP port.

    Returns:
        The listening socket.
    """
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise ValueError(f"cannot listen on host={host}, port={port}: {reason}; change --host or --port") from error


def create_server(app: FastAPI) -> uvicorn.Server:
    """Return a server for `app`. It has no access log, since a URL could hold a user's text.

    Args:
        app: The application to serve.

    Returns:
        The server, not yet started.
    """
    config = uvicorn.Config(
        app, access_log=False, log_level="warning", timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT_SECONDS
    )
    return uvicorn.Server(config)
