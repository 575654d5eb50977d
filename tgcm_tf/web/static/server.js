// Asking the server.

const UNREACHABLE = "The server cannot be reached. Check that it is still running.";
const STOPPED = "The server stopped before it had finished. Check that it is still running.";

async function post(route, body, signal) {
  let response;
  try {
    response = await fetch(route, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal });
  } catch (error) {
    throw signal?.aborted ? error : new Error(UNREACHABLE);
  }
  if (response.ok) return response;
  const refusal = await response.json().catch(() => null);
  throw new Error(refusal?.error ?? (response.status >= 500 ? STOPPED : `The server refused, with status ${response.status}.`));
}

/** The answer of a public route. A refusal is thrown with its cause. */
export async function ask(route, body, signal) {
  const answer = await (await post(route, body, signal)).json().catch(() => null);
  signal?.throwIfAborted();
  if (!answer) throw new Error(STOPPED);
  return answer;
}

/** The events of one of the page's own routes, as they come. The last has the `warnings`. */
export async function* events(route, body, signal) {
  const reader = (await post(`page/${route}`, body, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { value, done } = await reader.read().catch(() => ({ done: true }));
    signal?.throwIfAborted();
    if (done) throw new Error(STOPPED);
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line))) {
      if (event.error) throw new Error(event.error);
      yield event;
      if (event.warnings) return;
    }
  }
}

/** All of a route's events, as one object. */
export async function gathered(route, body, signal) {
  const answer = {};
  for await (const event of events(route, body, signal)) Object.assign(answer, event);
  return answer;
}
