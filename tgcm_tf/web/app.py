"""The FastAPI application: its routes, body validation and error responses."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from tgcm_tf import __version__
from tgcm_tf.errors import InputError, TgcmError
from tgcm_tf.ordering import Orderer
from tgcm_tf.web import schema
from tgcm_tf.web.jobs import ROUTES, Job, Models, Route
from tgcm_tf.web.page_jobs import PAGE_JOBS
from tgcm_tf.web.request_queue import MAX_BODY, Events, RequestQueue, parse
from tgcm_tf.web.scheduler import MAX_REQUESTS

_STATIC = Path(__file__).with_name("static")
_PAGE_HEADERS = {"Content-Security-Policy": "default-src 'self'; base-uri 'none'", "Cache-Control": "no-cache"}
_MAX_ANSWER_BYTES = 20_000_000  # the limit on body bytes times `top`, since each order repeats the text
_ERRORS = {
    400: "The body cannot be used. `error` names the cause.",
    413: f"The body is over {MAX_BODY:,} bytes.",
    503: f"{MAX_REQUESTS} requests are waiting.",
}


def create_app(model: Orderer | None = None) -> FastAPI:
    """Creates the ASGI application and loads its models. `model` answers the requests that name no model.

    Routes that are added later can use its request queue, `app.state.queue`.
    """
    models = Models(model)
    # FastAPI's documentation pages are off, since they load scripts from other sites.
    app = FastAPI(title="tgcm-tf", version=__version__, docs_url=None, redoc_url=None)
    app.state.queue = RequestQueue()
    for route in ROUTES:
        _add_route(app, route, models)
    for page_job in PAGE_JOBS:
        _add_page_route(app, page_job, models)

    @app.get("/health")
    async def health() -> schema.Health:
        """Reports that the server is ready. It does not wait in the request queue."""
        return schema.Health(status="ready", version=__version__, models=models.names)

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_STATIC / "index.html", headers=_PAGE_HEADERS)

    app.mount("/static", StaticFiles(directory=_STATIC))
    for kind in HTTPException, TgcmError:
        app.add_exception_handler(kind, _error_response)
    return app


def _add_route(app: FastAPI, route: Route, models: Models) -> None:
    # The job parses its own body. FastAPI would refuse the Content-Type of `curl -d`, and would read the whole body
    # before the request queue could limit its size.
    def start(content: bytes) -> Job:
        given = parse(content)
        if not isinstance(given, list):
            return (yield from route.job(models, _validated(route.body, given, len(content))))
        answers = []
        for index, each in enumerate(given):
            try:
                answers.append((yield from route.job(models, _validated(route.body, each, len(content)))))
            except InputError as error:
                raise InputError(f"Item {index} of the list: {error}") from error
            yield
        return answers

    async def endpoint(request: Request) -> Response:
        return await app.state.queue.answer(request, start)

    one = route.body.model_json_schema()
    either = {"anyOf": [one, {"type": "array", "items": one, "description": "Gets a list of answers."}]}
    app.post(
        f"/{route.job.__name__}",
        name=route.job.__name__,
        operation_id=route.job.__name__,
        description=route.job.__doc__,
        response_model=route.answer,
        responses={code: {"model": schema.Refusal, "description": why} for code, why in _ERRORS.items()},
        openapi_extra={"requestBody": {"required": True, "content": {"application/json": {"schema": either}}}},
    )(endpoint)


def _add_page_route(app: FastAPI, job: Callable[..., Events], models: Models) -> None:
    def start(content: bytes) -> Events:
        return job(models, _validated(job.__annotations__["body"], parse(content), len(content)))

    async def endpoint(request: Request) -> Response:
        return await app.state.queue.stream(request, start)

    app.post(f"/page/{job.__name__}", include_in_schema=False)(endpoint)


def _validated(kind: type[schema.Body], given: Any, size: int) -> schema.Body:
    if not isinstance(given, dict):
        raise InputError('Expected an object such as {"text": "..."}, or a list of those.')
    try:
        body = kind.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        fields = f"Choose from: {', '.join(kind.model_fields)}"
        cause = f"Unknown field. {fields}" if first["type"] == "extra_forbidden" else first["msg"]
        raise InputError(f"{'.'.join(map(str, first['loc']))[:100]}: {cause}.") from None
    if isinstance(body, schema.OrderBody) and body.top * size > _MAX_ANSWER_BYTES:
        raise InputError(f"top: a body of {size:,} bytes can have {_MAX_ANSWER_BYTES // size:,} orders at most.")
    return body


async def _error_response(_: Request, error: Exception) -> Response:
    status, cause, headers = (
        (error.status_code, error.detail, error.headers)
        if isinstance(error, HTTPException)
        else (400, str(error), None)
    )
    return Response(json.dumps({"error": cause}), status, headers, "application/json")
