// Running a job, and the page's waiting, empty, outdated and error states.

import { draft, focusDraft, replaceDraft } from "./editor.js";
import { EXAMPLES } from "./examples.js";
import { quizView, solveView } from "./exams.js";
import { openFile } from "./files.js";
import { message } from "./messages.js";
import { orderView } from "./order.js";
import { button, count, make } from "./parts.js";
import { reviewView } from "./review.js";
import { events } from "./server.js";

const [panel, status, progress, cancel, reading, error, warnings, result, format, model, chooser] =
  "answer status progress cancel reading error warnings result format model file".split(" ").map((id) => document.getElementById(id));

// A view has an `element`, `add(item)` for each that the server sends, and `finish()`, which gives the status.
const JOBS = {
  order: { view: orderView, waiting: "Ordering…", unit: "paragraph" },
  review: { view: reviewView, waiting: "Reviewing…", unit: "paragraph" },
  solve: { view: solveView, waiting: "Solving…", unit: "question" },
  quiz: { view: quizView, waiting: "Setting questions…", unit: "question" },
};
const MODELS = { bundled: "bundled: fast", careful: "careful: more accurate", thorough: "thorough: slow", multilingual: "multilingual: weak" };

let shown = { alive: new AbortController(), undos: [] }; // the job on show, which also has a `name` and a `text`
let stopper = new AbortController(); // ends only the job's stream

function clear(said) {
  shown.alive.abort();
  shown = { alive: new AbortController(), undos: [] };
  panel.classList.remove("outdated");
  reading.hidden = true;
  result.replaceChildren();
  setStatus(said);
  warn([]);
  report("");
}

function setStatus(said, busy = false) {
  status.textContent = said;
  progress.textContent = "";
  panel.ariaBusy = busy;
  cancel.hidden = !busy;
}

function report(problem) {
  error.replaceChildren(...message(problem));
  error.hidden = !problem;
}

function warn(notes) {
  warnings.replaceChildren(...notes.map((note) => make("li", {}, ...message(note))));
  warnings.hidden = !notes.length;
}

function showReading(name) {
  const label = [...format.options].find((each) => each.value === name)?.text ?? (name === "text" ? "Plain text" : name.toUpperCase());
  reading.replaceChildren(`Read as: ${label}. `, button("Change", () => format.focus(), "quiet"));
  reading.hidden = false;
}

async function run(name, options = {}) {
  const [job, { text, format, file }] = [JOBS[name], draft()];
  for (const each of document.querySelectorAll("[data-job]")) each.classList.toggle("chosen", each.id === name);
  clear("There is no text yet. Paste some, or try an example.");
  if (!text.trim()) return focusDraft();
  const [{ signal }, state, request] = [Object.assign(shown, { name, text }).alive, { done: 0 }, { text, format, model: model.value }];
  const wanted = AbortSignal.any([signal, (stopper = new AbortController()).signal]);
  const remember = (undo) => shown.undos.push(undo);
  const view = job.view({ request, file, signal, report, remember, state, run, options });
  setStatus(job.waiting, true);
  try {
    for await (const { item, ...rest } of events(name, { ...request, ...options.body }, wanted)) {
      Object.assign(state, rest);
      if (rest.format) showReading(rest.format);
      if (item) {
        view.add(item);
        state.done++;
        state.other ??= item.model;
      }
      if (!view.element.isConnected && (item || rest.warnings)) reveal(view.element);
      if (state.total) progress.textContent = `${state.done} of ${count(state.total, job.unit)}`;
    }
    setStatus(view.finish());
  } catch (problem) {
    if (signal.aborted) return;
    setStatus(state.done ? `Stopped after ${progress.textContent || count(state.done, job.unit)}. ${view.finish()}` : wanted.aborted ? "Stopped." : "");
    if (!wanted.aborted) report(problem.message);
    if (!wanted.aborted && !state.done) error.scrollIntoView({ block: "nearest" });
  }
  const other = state.other && `Text that is not in English was answered by the ${state.other} model, which is right less often.`;
  warn([...(state.warnings ?? []).filter((each) => !each.startsWith("text: read as")), other].filter(Boolean));
}

function reveal(element) {
  result.append(element);
  if (panel.getBoundingClientRect().top > innerHeight / 2) panel.scrollIntoView();
}

async function take(chosen) {
  if (!chosen) return;
  try {
    const opened = await openFile(chosen);
    replaceDraft(opened);
    clear(`Opened ${chosen.name}. Choose a job.`);
    warn(opened.warnings);
  } catch (problem) {
    if (panel.classList.contains("outdated")) clear("");
    report(problem.message);
  }
}

document.addEventListener("click", ({ target: { dataset } }) => {
  if (dataset.example) replaceDraft({ text: EXAMPLES[dataset.example] });
  if (dataset.job ?? dataset.example) run(dataset.job ?? dataset.example);
});
// The result is only hidden, so that an undo in the box brings it back with the user's choices.
document.getElementById("text").addEventListener("input", ({ target }) => {
  if (panel.classList.toggle("outdated", shown.text !== undefined && shown.text !== target.value)) stopper.abort();
});
// Outside the text box, the browser's own undo would take back what was typed there.
document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.key !== "z" || event.target.id === "text") return;
  event.preventDefault();
  shown.undos.pop()?.();
});
for (const choice of [format, model]) choice.addEventListener("change", () => shown.name && run(shown.name));
cancel.addEventListener("click", () => stopper.abort());

document.getElementById("open").addEventListener("click", () => chooser.click());
chooser.addEventListener("change", () => take(chooser.files[0]).then(() => (chooser.value = "")));
for (const kind of ["dragover", "drop"]) {
  document.addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (kind === "drop") take(event.dataTransfer.files[0]);
  });
}

fetch("health")
  .then((response) => response.json())
  .then(({ models }) => model.append(...models.map((name) => new Option(MODELS[name] ?? name, name))))
  .catch(() => report("The server's list of models could not be fetched."));
