// A job's whole result as text, to copy, select or download.

import { save } from "./files.js";
import { button, folded, make } from "./parts.js";

/** `set(null)` says that the text is on its way. `name()` gives that of the download, whose lines may end in `crlf`. */
export function output(title, name, crlf = false) {
  const box = make("textarea", { readOnly: true, rows: 10, dir: "auto", ariaLabel: title });
  const shown = folded("Show the text", box);
  const copy = button("Copy", copyText, "copy");
  const download = button("Download", () => save(name(), crlf ? box.value.replaceAll("\n", "\r\n") : box.value), "download");
  const buttons = make("div", { className: "top end" }, copy, download);
  const top = make("div", { className: "top" }, make("h2", {}, title), buttons);

  async function copyText() {
    try {
      await navigator.clipboard.writeText(box.value);
      copy.textContent = "Copied";
    } catch {
      // Over plain HTTP there is no clipboard API. If the old command fails too, the text is left selected.
      shown.open = true;
      box.focus();
      box.select();
      copy.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    }
    setTimeout(() => (copy.textContent = "Copy"), 1500);
  }

  function set(text) {
    copy.disabled = download.disabled = box.disabled = text === null;
    box.value = text ?? box.value;
  }

  set(null);
  return { element: make("div", { className: "card output" }, top, shown), buttons, set };
}

/** A function that runs `work(signal)` once its calls have paused, and aborts any earlier run. */
export function latest(work, alive, report) {
  let running = new AbortController();
  return () => {
    running.abort();
    const signal = AbortSignal.any([alive, (running = new AbortController()).signal]);
    setTimeout(async () => {
      try {
        if (!signal.aborted) await work(signal);
      } catch (problem) {
        if (!signal.aborted) report(problem.message);
      }
    }, 120);
  };
}
