// A review's finding, and a question's answer.

import { make, percent } from "./parts.js";

const KINDS = { stray: "a sentence may not belong", order: "a sentence may be out of place" };

function card(title, confidence, ...children) {
  const sure = confidence === null ? "" : make("span", { className: "note end" }, `Confidence ${percent(confidence)}`);
  return make("article", { className: "card" }, make("div", { className: "top" }, make("h2", {}, title), sure), ...children);
}

function folded(title, ...children) {
  return make("details", {}, make("summary", {}, title), ...children);
}

export function findingCard({ line, kind, index, sentences, suggestion, mended, confidence }) {
  const marked = sentences.flatMap((each, place) => [place === index ? make("mark", { className: kind }, each) : each, " "]);
  return card(
    `Line ${line}: ${KINDS[kind]}`,
    confidence,
    make("p", { dir: "auto" }, ...marked),
    make("p", {}, make("strong", {}, suggestion)),
    folded("How it would read", make("p", { dir: "auto" }, mended.join(" "))),
  );
}

export function solutionCard({ number, kind, answer, option, confidence, reasons, order, sentences, error }, { plain }) {
  if (error) return card(`Question ${number} cannot be read`, null, make("p", { className: "unread" }, plain(error)));
  const lines = sentences.map((each, place) => make("p", {}, make("strong", {}, `${order[place]}. `), make("bdi", {}, each)));
  return card(
    `Question ${number}: ${option ? `(${option}) ` : ""}${answer.join(" ")}${kind === "odd" ? " is the odd one out" : ""}`,
    confidence,
    make("ul", {}, ...reasons.map((reason) => make("li", {}, reason))),
    folded("The paragraph in order", ...lines),
  );
}
