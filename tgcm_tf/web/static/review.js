// The view of Review: the draft with its findings marked, to accept or dismiss, and the mended draft.

import { nameFor, save } from "./files.js";
import { lineLink, message } from "./messages.js";
import { latest, output } from "./output.js";
import { button, card, count, folded, make } from "./parts.js";
import { gathered } from "./server.js";

const TITLES = { stray: "May not belong", order: "May be out of place", repeat: "May be a repeat" };
const BLOCK_END = /\n(?=[ \t>]*(?:\n|$|[-*+|#<]|\d+[.)] ))|$/g;

/** A function from a line and a column, which counts whole characters, to an index into the text. */
function indexer(text) {
  const starts = [0, ...Array.from(text.matchAll(/\n/g), (end) => end.index + 1)];
  return (line, column) => {
    const start = starts[line - 1];
    return start + [...text.slice(start, start + 2 * column)].slice(0, column - 1).join("").length;
  };
}

/** A finding's mark and card. Its `choice` is `accepted`, `dismissed` or empty. */
function entry(finding, text, at, choose) {
  const { kind, span, suggestion, mended, confidence } = finding;
  const [start, end] = [at(span.line, span.column), at(span.end_line, span.end_column)];
  const [mark, said] = [make("mark", { className: kind }, text.slice(start, end)), make("span", { className: "said" })];
  const made = { finding, start, end, mark, said, choice: "", key: JSON.stringify([kind, span, finding.order]) };
  made.accept = button("Accept", () => choose([made], "accepted"), "accept");
  made.dismiss = button("Dismiss", () => choose([made], "dismissed"), "dismiss");
  made.undo = button("Undo", () => choose([made], ""), "undo");
  made.card = card(
    TITLES[kind],
    confidence,
    make("p", {}, lineLink(span.line), ": ", make("bdi", {}, suggestion)),
    mended.length ? folded("How it would read", make("p", { dir: "auto" }, mended.join(" "))) : "",
    make("div", { className: "top" }, made.accept, made.dismiss, made.undo, said),
  );
  made.card.classList.add("finding");
  return made;
}

function showChoice({ choice, mark, card, said, accept, dismiss, undo }) {
  const hadFocus = card.contains(document.activeElement);
  mark.dataset.choice = card.dataset.choice = choice;
  said.textContent = { accepted: "Accepted.", dismissed: "Dismissed." }[choice] ?? "";
  accept.hidden = dismiss.hidden = Boolean(choice);
  undo.hidden = !choice;
  if (hadFocus) (choice ? undo : accept).focus({ preventScroll: true });
}

export function reviewView({ request, file, signal, report, remember, state, run, options }) {
  const { text } = request;
  const [entries, at, choices] = [[], indexer(text), options.choices ?? new Map()];
  const mended = output("The mended draft", () => nameFor(file, "mended", state.format), file?.crlf);
  const summary = make("div", { className: "card summary", hidden: true });
  const draft = make("div", { className: "draft" }, make("p", { dir: "auto" }, text));
  const open = () => entries.filter((each) => !each.choice);
  const next = button("Next finding", () => open()[0].card.scrollIntoView({ block: "center" }));
  const all = button("Accept all", () => decide(open(), "accepted"), "accept-all");
  const actions = make("div", { className: "top actions" }, next, all);
  const found = make("div", { hidden: true }, mended.element, actions, draft);
  if (file?.word?.text === text) mended.buttons.append(button("Word file with comments", saveComments, "comments"));

  const mend = latest(
    async (wanted) => {
      const accepted = entries.filter((each) => each.choice === "accepted");
      if (!accepted.length) return;
      const answer = await gathered("mend", { ...request, findings: accepted.map((each) => each.finding) }, wanted);
      accepted.forEach(({ said }, index) => {
        said.textContent = answer.left.includes(index) ? "Not applied, since it may break the markup. Mend it by hand." : "Accepted.";
      });
      mended.set(answer.text);
      report("");
    },
    signal,
    report,
  );

  /** The findings that are decided together all had the same choice before. */
  function decide(chosen, choice) {
    const before = chosen[0].choice;
    remember(() => choose(chosen, before));
    choose(chosen, choice);
  }

  function choose(chosen, choice) {
    for (const each of chosen) {
      choices.set(each.key, (each.choice = choice));
      showChoice(each);
    }
    next.disabled = all.disabled = !open().length;
    const isChanged = entries.some((each) => each.choice === "accepted");
    mended.set(isChanged ? null : text);
    mend();
  }

  async function saveComments() {
    const findings = entries.filter((each) => each.choice !== "dismissed").map((each) => each.finding);
    try {
      const { content } = await gathered("comments", { name: file.name, content: file.word.content, findings }, signal);
      save(nameFor(file, "review", "docx"), Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0)));
    } catch (problem) {
      if (!signal.aborted) report(problem.message);
    }
  }

  /** The text with its marks. The cards of a paragraph follow it. */
  function draw() {
    const [nodes, focused] = [[], document.activeElement];
    let [done, waiting] = [0, entries.toSorted((a, b) => a.start - b.start)];
    while (waiting.length) {
      BLOCK_END.lastIndex = waiting[0].end;
      const stop = BLOCK_END.exec(text).index;
      const [own, block] = [waiting.filter((each) => each.start <= stop), make("p", { dir: "auto" })];
      for (const { start, end, mark } of own) {
        block.append(text.slice(done, start), mark);
        done = Math.max(done, end);
      }
      block.append(text.slice(done, stop));
      nodes.push(block, ...own.map((each) => each.card));
      [done, waiting] = [Math.max(done, stop + 1), waiting.slice(own.length)];
    }
    draft.replaceChildren(...nodes, make("p", { dir: "auto" }, text.slice(done)));
    if (draft.contains(focused)) focused.focus({ preventScroll: true });
  }

  function add(findings) {
    if (!findings.length) return;
    for (const finding of findings) {
      entries.push(entry(finding, text, at, decide));
      choose(entries.slice(-1), choices.get(entries.at(-1).key) ?? "");
    }
    found.hidden = false;
    draw();
  }

  function finish() {
    const { checked, skipped, errors, sheet } = state;
    if (checked === undefined) return `${count(entries.length, "finding")} so far.`;
    const more = button("Show less certain findings", () => run("review", { body: { less_certain: true }, choices }), "more");
    const lines = [
      sheet && ["This looks like a sheet of questions, and not a draft. ", button("Solve it", () => run("solve"), "quiet other-job")],
      [checked ? `Checked ${count(checked, "paragraph")} for stray, misplaced and repeated sentences.` : "No paragraph could be checked."],
      skipped && [`Not checked: ${skipped}.`],
      ...errors.map(message),
      checked && !entries.length && !sheet && ["A review misses many faults, and does not look at spelling, grammar or facts."],
      checked && (options.body?.less_certain ? ["Less certain findings are shown too. Most of those are wrong."] : [more]),
    ];
    summary.replaceChildren(...lines.filter(Boolean).map((line) => make("p", {}, ...line)));
    summary.hidden = false;
    if (sheet) return "This is a job for Solve.";
    if (entries.length) return `${count(entries.length, "finding")}.`;
    return !checked ? "Nothing was checked." : errors.length ? "No findings, but some of the text was not checked." : "No findings.";
  }

  return { element: make("div", {}, summary, found), add, finish };
}
