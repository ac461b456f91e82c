"""`warraq serve`: run the app and the HTTP API."""

import argparse

_DEFAULT_HOST = "127.0.0.1"
_DEFAULT_PORT = 8000
_DEFAULT_MAX_REQUEST_MB = 20
_BYTES_PER_MB = 1_000_000
_MAX_PORT = 65535


def run(arguments: argparse.Namespace) -> int:
    """Serve until interrupted, and return the exit status.

    Args:
        arguments: The parsed command line.

    Returns:
        The exit status of the process.
    """
    if not 0 <= arguments.port <= _MAX_PORT:
        raise ValueError(f"--port must be between 0 and {_MAX_PORT}, got {arguments.port}")
    if arguments.max_request_mb < 1:
        raise ValueError(f"--max-request-mb must be at least 1, got {arguments.max_request_mb}")
    # FastAPI would slow the start of every other command.
    from ..server import create_app, create_server, open_socket

    with open_socket(arguments.host, arguments.port) as listener:
        url_host = f"[{arguments.host}]" if ":" in arguments.host else arguments.host
        app = create_app(
            models=arguments.models,
            allowed_hosts=[url_host, *arguments.allowed_hosts],
            max_request_bytes=arguments.max_request_mb * _BYTES_PER_MB,
        )
        print(f"Warraq is running at http://{url_host}:{listener.getsockname()[1]}/ (Ctrl+C stops it)", flush=True)
        create_server(app).run([listener])
    return 0


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    """Add the `serve` subcommand to `subparsers`.

    Args:
        subparsers: The subcommands of the `warraq` parser.
    """
    parser = subparsers.add_parser("serve", help="run the editor in your browser, and an HTTP API")
    parser.set_defaults(run=run)
    parser.add_argument("--host", default=_DEFAULT_HOST, help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=_DEFAULT_PORT, help="0 selects a free port (default: %(default)s)")
    parser.add_argument(
        "--model",
        dest="models",
        action="append",
        default=[],
        metavar="MODEL",
        help="a directory, Hub repository or packaged model that replaces its task's default; one for each task",
    )
    parser.add_argument(
        "--allowed-host",
        dest="allowed_hosts",
        action="append",
        default=[],
        metavar="NAME",
        help="a name to accept in the Host header, besides loopback and --host; may be repeated",
    )
    parser.add_argument(
        "--max-request-mb",
        type=int,
        default=_DEFAULT_MAX_REQUEST_MB,
        metavar="MB",
        help="the size limit of a request body (default: %(default)s)",
    )
