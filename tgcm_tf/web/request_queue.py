"""The HTTP request queue, with limits on the number of requests and on each body's size and upload time."""

import asyncio
import json
from asyncio import Future
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

from fastapi import HTTPException, Request, Response
from starlette.requests import ClientDisconnect
from starlette.responses import StreamingResponse

from tgcm_tf.core.caller import Abandoned, Caller, run_steps, stop_if_abandoned
from tgcm_tf.errors import TgcmError
from tgcm_tf.web.jobs import Job
from tgcm_tf.web.scheduler import MAX_REQUESTS, Scheduler

MAX_BODY = 4_000_000  # bytes
BODY_SECONDS = 30
WARNINGS_HEADER = "Tgcm-Warnings"

_WARNING_LENGTH = 250
_CLIENT_CLOSED = 499  # as nginx logs it

# What a streamed job yields: an object to send, or None where it may only be paused.
Events = Iterator[dict[str, Any] | None]


class RequestQueue:
    """A request queue that runs each job on its own thread, when the `Scheduler` allows, until the client leaves."""

    def __init__(self) -> None:
        self._pool, self._scheduler = ThreadPoolExecutor(MAX_REQUESTS, "tgcm-job"), Scheduler()
        self._requests = 0  # how many are being read, waiting or running

    async def answer(self, request: Request, start: Callable[[bytes], Job]) -> Response:
        """Reads the body, runs the job that `start` makes from it, and returns the job's result as JSON."""

        def respond(body: bytes, gone: Callable[[], bool]) -> Response:
            with self._scheduler.running(len(body), gone) as caller:
                content = json.dumps(run_steps(start(body)))
            return Response(content, 200, _warnings_header(caller), "application/json")

        try:
            work, _ = await self._submit(request, respond)
            return await work
        except (ClientDisconnect, Abandoned):
            return Response(status_code=_CLIENT_CLOSED)
        except asyncio.CancelledError:  # which uvicorn would answer with a 500
            raise HTTPException(503, "The server is stopping.") from None

    async def stream(self, request: Request, start: Callable[[bytes], Events]) -> Response:
        """Sends each event of a job as a line of JSON. The last line has either `warnings` or an `error`."""
        lines, loop = asyncio.Queue[str | None](), asyncio.get_running_loop()

        def send(event: dict[str, Any]) -> None:
            loop.call_soon_threadsafe(lines.put_nowait, json.dumps(event) + "\n")

        def send_events(body: bytes, gone: Callable[[], bool]) -> None:
            try:
                with self._scheduler.running(len(body), gone) as caller:
                    for event in start(body):
                        stop_if_abandoned()
                        if event:
                            send(event)
                send({"warnings": _warnings(caller)})
            except Abandoned:
                pass
            except (TgcmError, HTTPException) as error:
                send({"error": error.detail if isinstance(error, HTTPException) else str(error)})

        async def content() -> AsyncIterator[str]:
            try:
                while line := await lines.get():
                    yield line
                await work  # for any exception
            finally:
                disconnected.cancel()

        try:
            work, disconnected = await self._submit(request, send_events)
        except ClientDisconnect:
            return Response(status_code=_CLIENT_CLOSED)
        work.add_done_callback(lambda _: lines.put_nowait(None))
        return StreamingResponse(content(), headers={"X-Accel-Buffering": "no"}, media_type="application/x-ndjson")

    async def _submit(self, request: Request, run: Callable[..., Any]) -> tuple[Future[Any], Future[Any]]:
        """Starts `run(body, gone)` on a thread. Returns its future, and one that ends when the client disconnects."""
        if self._requests >= MAX_REQUESTS:
            raise HTTPException(503, f"{MAX_REQUESTS} requests are waiting. Try again soon.", {"Retry-After": "1"})
        self._requests += 1
        with ExitStack() as cleanup:
            cleanup.callback(self._release)
            body = await _read(request)
            disconnected = asyncio.ensure_future(request.receive())  # after the body, nothing else can come
            cleanup.callback(disconnected.cancel)
            work = asyncio.wrap_future(self._pool.submit(run, body, disconnected.done))
            after_work = cleanup.pop_all()
        work.add_done_callback(lambda _: after_work.close())
        return work, disconnected

    def _release(self) -> None:
        self._requests -= 1


def _warnings_header(caller: Caller) -> dict[str, str]:
    return {WARNINGS_HEADER: json.dumps(warnings)} if (warnings := _warnings(caller)) else {}


def _warnings(caller: Caller) -> list[str]:
    warnings = [warning[:_WARNING_LENGTH] for warning in caller.warnings]
    if caller.more_warnings:
        warnings.append(f"And {caller.more_warnings:,} more. Send the text in parts to see them.")
    return warnings


async def _read(request: Request) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY:
                    raise HTTPException(413, f"The body is over {MAX_BODY:,} bytes. Send it in parts.")
    except TimeoutError:
        raise HTTPException(408, f"The body did not arrive within {BODY_SECONDS} seconds.") from None
    return bytes(body)


def parse(content: bytes) -> Any:
    """Parses a body as JSON, whatever its Content-Type says."""
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        cause = "nested too deeply" if isinstance(error, RecursionError) else str(error)[:100]
        raise HTTPException(400, f"The body is not valid JSON ({cause}).") from None
