"""Where requests wait their turn: the limits on bodies and on the queue, and dropping work that nobody waits for."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import HTTPException, Request, Response
from starlette.requests import ClientDisconnect

from tgcm_tf.core.caller import Abandoned, Caller, working_for
from tgcm_tf.web.jobs import Job

MAX_BODY = 4_000_000  # bytes
MAX_REQUESTS = 64  # that are being read, waiting or answered
BODY_SECONDS = 30
WARNINGS_HEADER = "Tgcm-Warnings"

_WARNING_LENGTH = 250
_CALLER_LEFT = 499  # as nginx logs it


class Desk:
    """Runs jobs on a few threads, a step at a time, so that a long one does not hold up the short ones."""

    def __init__(self, workers: int) -> None:
        self._pool = ThreadPoolExecutor(workers, "tgcm-job")
        self._requests = 0

    async def answer(self, request: Request, start: Callable[[bytes], Job]) -> Response:
        """Reads the body, and answers with what the job that it starts returns, as JSON."""
        if self._requests >= MAX_REQUESTS:
            raise HTTPException(503, f"{MAX_REQUESTS} requests are waiting. Try again soon.", {"Retry-After": "1"})
        self._requests += 1
        try:
            return await self._run(request, start(await _read(request)))
        except (ClientDisconnect, Abandoned):
            return Response(status_code=_CALLER_LEFT)
        finally:
            self._requests -= 1

    async def _run(self, request: Request, job: Job) -> Response:
        left = asyncio.ensure_future(request.receive())  # after the body, only a disconnection can come
        caller, content = Caller(left.done), None
        try:
            while content is None:
                content = await asyncio.wrap_future(self._pool.submit(_step, job, caller))
        finally:
            left.cancel()
        warnings = json.dumps([warning[:_WARNING_LENGTH] for warning in caller.warnings])
        return Response(content, 200, {WARNINGS_HEADER: warnings} if caller.warnings else {}, "application/json")


def _step(job: Job, caller: Caller) -> str | None:
    with working_for(caller):
        try:
            return next(job)
        except StopIteration as end:
            return json.dumps(end.value)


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
    """A body's value, whatever its Content-Type says."""
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        cause = "nested too deeply" if isinstance(error, RecursionError) else str(error)[:100]
        raise HTTPException(400, f"The body is not valid JSON ({cause}).") from None
