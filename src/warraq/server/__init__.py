"""The HTTP server: the app at `/`, and the API at `/v1`."""

from .app import create_app, create_server, open_socket

__all__ = ["create_app", "create_server", "open_socket"]
