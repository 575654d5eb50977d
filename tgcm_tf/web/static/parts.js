// What every view uses: making elements, and asking the server.

/** An element. Strings among the children become text, never markup. */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Never 0% or 100%, which a model cannot know. */
export function percent(probability) {
  if (probability > 0.99) return "over 99%";
  return probability < 0.01 ? "under 1%" : `${Math.round(100 * probability)}%`;
}

export function count(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** A route's answer and its warnings. A refusal is thrown with its cause. */
export async function ask(route, body, signal) {
  let response;
  try {
    const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    response = await fetch(route, { ...(body && post), signal });
  } catch (error) {
    throw signal?.aborted ? error : new Error("The server cannot be reached. Check that it is still running.");
  }
  const answer = await response.json().catch(() => null);
  signal?.throwIfAborted();
  if (!response.ok || !answer) throw new Error(answer?.error ?? `The server answered with status ${response.status}.`);
  return { answer, warnings: JSON.parse(response.headers.get("Tgcm-Warnings") ?? "[]") };
}
