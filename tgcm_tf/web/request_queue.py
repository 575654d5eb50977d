"""The HTTP request queue, with limits on the number of requests and on each body's size and upload time."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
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
_CALLER_LEFT = 499  # as nginx logs it

# What a streamed job yields: an object to send, or None where it may only be paused.
Events = Iterator[dict[str, Any] | None]


class RequestQueue:
    """A request queue that runs each job on its own thread, when the `Scheduler` allows, until the client leaves."""

    def __init__(self) -> None:
        self._pool, self._scheduler = ThreadPoolExecutor(MAX_REQUESTS, "tgcm-job"), Scheduler()
        self._requests = 0  # how many are being read, waiting or running

    async def answer(self, request: Request, start: Callable[[bytes], Job]) -> Response:
        """Reads the body, runs the job that `start` makes from it, and returns the job's result as JSON."""
        self._admit()
        try:
            return await self._run(request, await _read(request), start)
        except (ClientDisconnect, Abandoned):
            return Response(status_code=_CALLER_LEFT)
        except asyncio.CancelledError:  # which uvicorn would answer with a 500
            raise HTTPException(503, "The server is stopping.") from None
        finally:
            self._requests -= 1

    async def stream(self, request: Request, start: Callable[[bytes], Events]) -> Response:
        """Sends each event of a job as a line of JSON. The last line has either `warnings` or an `error`."""
        self._admit()
        try:
            body = await _read(request)
        except BaseException as error:
            self._requests -= 1
            if isinstance(error, ClientDisconnect):
                return Response(status_code=_CALLER_LEFT)
            raise
        left, loop = asyncio.ensure_future(request.receive()), asyncio.get_running_loop()
        lines = asyncio.Queue[str | None]()

        def send(event: dict[str, Any]) -> None:
            loop.call_soon_threadsafe(lines.put_nowait, json.dumps(event) + "\n")

        def finish(_: object) -> None:
            self._requests -= 1
            lines.put_nowait(None)

        async def content() -> AsyncIterator[str]:
            try:
                while line := await lines.get():
                    yield line
                await work  # for any exception
            finally:
                left.cancel()

        work = loop.run_in_executor(self._pool, self._send_events, start, body, left.done, send)
        work.add_done_callback(finish)
        return StreamingResponse(content(), headers={"X-Accel-Buffering": "no"}, media_type="application/x-ndjson")

    def _admit(self) -> None:
        if self._requests >= MAX_REQUESTS:
            raise HTTPException(503, f"{MAX_REQUESTS} requests are waiting. Try again soon.", {"Retry-After": "1"})
        self._requests += 1

    def _send_events(
        self, start: Callable[[bytes], Events], body: bytes, gone: Callable[[], bool], send: Callable[[Any], None]
    ) -> None:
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

    async def _run(self, request: Request, body: bytes, start: Callable[[bytes], Job]) -> Response:
        left = asyncio.ensure_future(request.receive())  # after the body, only a disconnection can come

        def respond() -> Response:
            with self._scheduler.running(len(body), left.done) as caller:
                content = json.dumps(run_steps(start(body)))
            return Response(content, 200, _warnings_header(caller), "application/json")

        try:
            return await asyncio.wrap_future(self._pool.submit(respond))
        finally:
            left.cancel()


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
