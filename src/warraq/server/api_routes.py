"""The public API."""

from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Form, Response

from ..modeling.utils_formats import DIACRITIZATION, TRANSLITERATION
from ..review import describe_skipped_words
from .middleware import NO_STORE, create_json_response
from .schemas import DiacritizeRequest, FileRequest, RomanizeRequest, TextRequest, TextResult, TransliterateRequest
from .service import Service, prepare_file_job, translate_errors

# The limits of a request that joins a batch. A larger one would delay the others in it.
_MAX_BATCHED_CHARACTERS = 2000
_MAX_BATCHED_TEXTS = 32
_BINARY_TYPE = "application/octet-stream"
_TEXT_RESULTS: Any = TextResult | list[TextResult]

FileForm = Annotated[FileRequest, Form(media_type="multipart/form-data")]


async def process_text_request(
    service: Service, function: Callable[..., list[dict[str, Any]]], request: TextRequest
) -> Response:
    """Answer a JSON request.

    Args:
        service: The service whose scheduler runs `function`.
        function: Takes a list of texts and the request's options, and returns one result for each text.
        request: The validated body.

    Returns:
        One result for a string, and a list of results for a list.
    """
    texts = [request.text] if isinstance(request.text, str) else request.text
    options = {name: getattr(request, name) for name in type(request).model_fields if name != "text"}

    def create_response(results: list[dict[str, Any]]) -> Response:
        return create_json_response(results[0] if isinstance(request.text, str) else results)

    is_short = len(texts) <= _MAX_BATCHED_TEXTS and sum(map(len, texts)) <= _MAX_BATCHED_CHARACTERS
    # A glossary or corrections belong to this request alone.
    is_shareable = not any(isinstance(value, dict) for value in options.values())
    with translate_errors():
        if is_short and is_shareable:
            key = (function, *options.values())
            return create_response(await service.scheduler.run_batched(key, partial(function, **options), texts))
        return await service.scheduler.run_job(lambda: create_response(function(texts, **options)))


def create_api_router(service: Service) -> APIRouter:
    """Return the routes under `/v1`, and the health check, for the models of `service`.

    Args:
        service: The loaded models.

    Returns:
        The router.
    """
    router = APIRouter(responses={HTTPStatus.REQUEST_ENTITY_TOO_LARGE.value: {"description": "The body is too large"}})

    @router.post("/v1/transliterate", response_model=_TEXT_RESULTS, operation_id="transliterate")
    async def transliterate(request: TransliterateRequest) -> Response:  # type: ignore[valid-type]
        """Write Judeo-Arabic in Arabic script."""
        return await process_text_request(service, service.runners[TRANSLITERATION], request)

    @router.post("/v1/diacritize", response_model=_TEXT_RESULTS, operation_id="diacritize")
    async def diacritize(request: DiacritizeRequest) -> Response:  # type: ignore[valid-type]
        """Add vowels to Arabic."""
        return await process_text_request(service, service.runners[DIACRITIZATION], request)

    @router.post("/v1/romanize", response_model=_TEXT_RESULTS, operation_id="romanize")
    async def romanize(request: RomanizeRequest) -> Response:
        """Write Judeo-Arabic or Arabic in Latin letters."""
        return await process_text_request(service, service.romanize, request)

    @router.post(
        "/v1/convert",
        response_class=Response,
        responses={HTTPStatus.OK.value: {"description": "The converted file", "content": {_BINARY_TYPE: {}}}},
        operation_id="convert_file",
    )
    async def convert_file(request: FileForm) -> Response:
        """Convert the text of a file, and return it in the same format."""
        job = await service.scheduler.run_job(prepare_file_job, request)
        content = await service.scheduler.run_job(service.convert_file, job)
        headers = {**NO_STORE, "Content-Disposition": f"attachment; filename*=UTF-8''{quote(job.filename)}"}
        if warning := await service.scheduler.run_job(describe_skipped_words, job.documents, job.task):
            headers["Warraq-Warning"] = quote(warning, safe=" ,:;")
        return Response(content, headers=headers, media_type=_BINARY_TYPE)

    @router.get("/health", operation_id="check_health")
    async def check_health() -> dict[str, str]:
        """Report that the server is running, with its models loaded."""
        return {"status": "ok"}

    return router
