"""The app's page, and the endpoints that only it calls."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse, StreamingResponse

from ..documents import FORMATS
from ..modeling.task_options import OPTIONS_CLASSES
from ..modeling.utils_formats import DIACRITIZATION
from ..review import ReviewDataBuilder, describe_skipped_words, render_page
from ..romanization import SCHEMES, romanize_vocalised_text
from .api_routes import FileForm, process_text_request
from .middleware import NO_STORE, encode_json, log_exception
from .schemas import RomanizeRequest
from .service import FileJob, Service, prepare_file_job

_ASSETS_DIRECTORY = Path(__file__).with_name("assets")
_PROGRESS_INTERVAL_SECONDS = 0.2


def _render_app(max_request_bytes: int) -> bytes:
    options = [
        {"task": task, "name": option.name, "default": option.default, **option.metadata}
        for task, options_class in OPTIONS_CLASSES.items()
        for option in options_class.get_task_fields()
    ]
    config = {
        "options": options,
        "schemes": list(SCHEMES),
        "extensions": [file_format.extensions[0] for file_format in FORMATS.values()],
        "max_request_bytes": max_request_bytes,
    }
    return render_page(
        config,
        template_path=_ASSETS_DIRECTORY / "app.html",
        entry_path=_ASSETS_DIRECTORY / "app.js",
        extra_style_paths=[_ASSETS_DIRECTORY / "app.css"],
        connect_source="'self'",
    )


def _generate_review_events(service: Service, job: FileJob) -> Iterator[dict[str, object]]:
    runner = service.runners[job.task]
    options = job.options | {"return_words": True}
    builder = ReviewDataBuilder(job.filename, job.source, job.task, runner.processor.create_options(**options))
    total_length = sum(map(len, job.source.texts))
    processed_length = 0
    last_event_time = time.monotonic()
    for text_index, result in runner.stream(([text] for text in job.source.texts), **options):
        builder.add_result(text_index, result)
        processed_length += result.source_length
        if time.monotonic() - last_event_time >= _PROGRESS_INTERVAL_SECONDS:
            yield {"progress": processed_length / total_length}
            last_event_time = time.monotonic()
    data = builder.build(find_citations=True, migration=job.migration)
    yield {"data": data | {"warning": describe_skipped_words(job.documents, job.task)}}


def _encode_events(events: Iterator[dict[str, object]]) -> Iterator[bytes]:
    """Yield JSON Lines. The status has been sent by now, so an error becomes the last line."""
    try:
        for event in events:
            yield encode_json(event) + b"\n"
    except (OSError, ValueError) as error:
        yield encode_json({"detail": str(error)}) + b"\n"
    except Exception as error:
        log_exception(error)
        yield encode_json({"detail": "internal error"}) + b"\n"


def create_editor_router(service: Service, max_request_bytes: int) -> APIRouter:
    """Return the app's routes for the models of `service`. The app checks files against `max_request_bytes`.

    Args:
        service: The loaded models.
        max_request_bytes: The size limit of a request body.

    Returns:
        The router, which the OpenAPI schema omits.
    """
    router = APIRouter(include_in_schema=False)
    page = _render_app(max_request_bytes)

    def romanize_lines(texts: list[str], scheme: str, case_endings: bool, **options: Any) -> list[dict[str, Any]]:
        results = service.runners[DIACRITIZATION](texts, **options)
        return [{"text": romanize_vocalised_text(result["text"], scheme, case_endings)} for result in results]

    @router.get("/")
    async def get_page() -> Response:
        return HTMLResponse(page, headers={**NO_STORE, "Content-Security-Policy": "frame-ancestors 'none'"})

    @router.post("/editor/review")
    async def review_file(request: FileForm) -> Response:
        """Stream the progress, and then the editor's data. The work stops if the browser disconnects."""
        job = await service.scheduler.run_job(partial(prepare_file_job, for_editor=True), request)
        lines = _encode_events(_generate_review_events(service, job))
        return StreamingResponse(lines, headers=NO_STORE, media_type="application/x-ndjson")

    @router.post("/editor/romanize")
    async def romanize_output(request: RomanizeRequest) -> Response:
        """Romanize lines of the result. Unlike `/v1/romanize`, this leaves every word in Hebrew script as it is."""
        return await process_text_request(service, romanize_lines, request)

    return router
