// The views of Solve and Quiz.

import { nameFor } from "./files.js";
import { message } from "./messages.js";
import { output } from "./output.js";
import { button, card, count, folded, make } from "./parts.js";

function answerOf({ kind, answer, option, option_text }) {
  const labels = answer.join(" ");
  const said = /^\W*none\b/i.test(option_text ?? "") ? option_text : { odd: `${labels} is the odd one out`, insert: `it goes at ${labels}` }[kind];
  return `${option ? `(${option}) ` : ""}${said ?? labels}`;
}

function solutionCard(solution) {
  const { number, confidence, reasons, order, sentences, error } = solution;
  if (error) return card(`Question ${number} cannot be read`, null, make("p", { className: "unread" }, ...message(error)));
  const lines = sentences.map((each, place) => make("p", {}, make("strong", {}, order[place] && `${order[place]}. `), make("bdi", {}, each)));
  return card(
    `Question ${number}: ${answerOf(solution)}`,
    confidence,
    make("ul", {}, ...reasons.map((reason) => make("li", {}, reason))),
    folded("The paragraph in order", ...lines),
  );
}

export function solveView({ file, state, run }) {
  const [solutions, key] = [[], output("The answer key", () => nameFor(file, "key"))];
  const element = make("div", {}, key.element);

  function add(solution) {
    solutions.push(solution);
    element.append(solutionCard(solution));
  }

  function finish() {
    if (state.prose) {
      const others = [
        button("Review it", () => run("review"), "other-job"),
        button("Order it", () => run("order")),
        button("Solve it anyway", () => run("solve", { body: { anyway: true } }), "anyway"),
      ];
      element.replaceChildren(make("div", { className: "top actions" }, ...others));
      return "This looks like prose, and not a sheet of questions.";
    }
    key.set(solutions.map((each) => `${each.number}. ${each.error ? "Not answered" : answerOf(each)}\n`).join(""));
    const unread = solutions.filter((each) => each.error).length;
    return `${count(solutions.length - unread, "question")} answered.${unread ? ` ${unread} could not be read.` : ""}`;
  }

  return { element, add, finish };
}

export function quizView({ file }) {
  const [questions, sheet] = [[], output("The sheet and its key", () => nameFor(file, "quiz"))];
  const element = make("div", {}, sheet.element);

  function add(question) {
    const [instruction, ...lines] = question.lines;
    const shown = lines.map((each) => make("p", { dir: "auto" }, each));
    questions.push(question);
    element.append(card(`Q${question.number}. ${instruction}`, null, ...shown, folded("Answer", make("p", {}, question.key))));
  }

  function finish() {
    const key = ["Answer key", ...questions.map((each) => each.key)].join("\n");
    sheet.set(`${[...questions.map((each) => each.text), key].join("\n\n")}\n`);
    return `${count(questions.length, "question")}.`;
  }

  return { element, add, finish };
}
