"""The origin check, and error responses that keep users' text out of the log."""

import json
import logging
import traceback
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ..documents.conversion import encode_output

logger = logging.getLogger(__name__)

NO_STORE: Mapping[str, str] = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


def encode_json(value: object) -> bytes:
    """Serialise `value` as compact JSON in UTF-8.

    Args:
        value: A value that `json.dumps` accepts.

    Returns:
        The encoded bytes.
    """
    return encode_output(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def create_json_response(value: object, status_code: int = HTTPStatus.OK) -> Response:
    """Return `value` as a response that no cache may keep.

    Args:
        value: A value that `json.dumps` accepts.
        status_code: The HTTP status.

    Returns:
        The JSON response.
    """
    return Response(encode_json(value), status_code, NO_STORE, media_type="application/json")


async def handle_validation_error(request: Request, error: RequestValidationError) -> Response:
    """Respond with FastAPI's list of errors, without echoing the input, which may be a whole book.

    Args:
        request: The rejected request.
        error: FastAPI's validation error.

    Returns:
        A response with the type, location and message of each error.
    """
    details = [{key: item[key] for key in ("type", "loc", "msg")} for item in error.errors()]
    return create_json_response({"detail": details}, HTTPStatus.UNPROCESSABLE_ENTITY)


class SameOriginMiddleware:
    """Rejects requests from pages of other origins. Omitting CORS headers would only hide the response from them."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope) if scope["type"] == "http" else Headers()
        origin = headers.get("origin")
        if origin is None or origin.partition("://")[2] == headers.get("host"):
            await self._app(scope, receive, send)
        else:
            response = create_json_response({"detail": f"origin {origin!r} is not allowed"}, HTTPStatus.FORBIDDEN)
            await response(scope, receive, send)


def log_exception(error: Exception) -> None:
    """Log the type and the traceback of `error`, but not its message, which may quote a user's text.

    Args:
        error: The exception that a request raised.
    """
    logger.error(
        "%s while handling a request\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
    )


class ErrorMiddleware:
    """Answers an unexpected exception with status 500, before uvicorn can log its message."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._app(scope, receive, send)
        except Exception as error:
            if scope["type"] != "http":
                raise
            log_exception(error)
            response = create_json_response({"detail": "internal error"}, HTTPStatus.INTERNAL_SERVER_ERROR)
            await response(scope, receive, send)
