// The text box: its line numbers, the draft that outlives a reload, and the way back from an example or a file.

import { make } from "./parts.js";

const [box, numbers, format, restore] = ["text", "numbers", "format", "restore"].map((id) => document.getElementById(id));
const KEPT = "tgcm-draft";

let file = null; // what `upload` said of the file that was opened, with its `name`
let replaced = null; // the user's own draft, while an example or a file is in its place
let given = null; // the text of that example or file

export function draft() {
  return { text: box.value, format: format.value || null, file };
}

/** Puts an example or a file in the box. */
export function replaceDraft(next) {
  if (box.value.trim() && box.value !== given) replaced = draft();
  put(next);
  given = box.value;
}

export function focusDraft() {
  box.focus();
}

/** Selects a line, counting from 1. */
export function showLine(number) {
  const lines = box.value.split("\n", number);
  const end = lines.join("\n").length;
  box.focus();
  box.setSelectionRange(end - lines.at(-1).length, end);
  box.scrollTop = numbers.children[number - 1]?.offsetTop ?? 0;
  box.scrollIntoView({ block: "nearest" });
}

function put(next) {
  file = next.file ?? null;
  format.value = next.format ?? "";
  box.value = next.text;
  box.scrollTop = 0;
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

/** Behind the box is an unseen copy of its lines. They wrap as the box's do, so each number is beside its line. */
function number() {
  const [lines, rows] = [box.value.split("\n"), [...numbers.children]];
  let [start, end] = [0, 0];
  const most = Math.min(lines.length, rows.length);
  while (start < most && rows[start].textContent === lines[start]) start++;
  while (start + end < most && rows.at(-1 - end).textContent === lines.at(-1 - end)) end++;
  rows.slice(start, rows.length - end).forEach((row) => row.remove());
  const added = new DocumentFragment();
  for (const line of lines.slice(start, lines.length - end)) added.append(make("div", {}, line));
  numbers.insertBefore(added, numbers.children[start] ?? null);
  align();
}

function align() {
  numbers.style.width = `${box.clientWidth}px`;
  numbers.style.translate = `0 ${-box.scrollTop}px`;
}

function keep() {
  restore.hidden = !replaced;
  try {
    // Without a file's bytes, which would not fit.
    sessionStorage.setItem(KEPT, JSON.stringify({ draft: draft(), replaced, given }, (key, value) => (key === "word" ? null : value)));
  } catch {
    // The browser's storage is full or turned off, and the page works without it.
  }
}

function recall() {
  try {
    return JSON.parse(sessionStorage.getItem(KEPT));
  } catch {
    return null;
  }
}

// A file's name and format hold for its text, and not for another that replaces all of it.
box.addEventListener("beforeinput", () => {
  if (file && box.selectionEnd - box.selectionStart === box.value.length) [file, format.value] = [null, ""];
});
box.addEventListener("input", () => {
  number();
  keep();
});
box.addEventListener("scroll", align);
format.addEventListener("change", keep);
new ResizeObserver(align).observe(box);
restore.addEventListener("click", () => {
  const back = replaced;
  replaced = given = null;
  put(back);
});

const kept = recall();
({ replaced = null, given = null } = kept ?? {});
put(kept?.draft ?? draft());
