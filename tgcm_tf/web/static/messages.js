// The server's messages, as the page shows them.

import { showLine } from "./editor.js";
import { button } from "./parts.js";

/** The nodes of a message, without advice that is for a terminal. Its line number is a link to that line. */
export function message(text) {
  const plain = text
    .replace(/^text(, |: )(.)/, (_, __, letter) => letter.toUpperCase())
    .replace(/ If that is wrong, pass --.*|,? or pass --format \S+(?=\.$)| --json gives that order\.| If its letters come.*/, "")
    .replace(/name it: --model /, "choose ")
    .replace(/--model /, "The model ");
  const [place, number] = plain.match(/^Line (\d+)/) ?? [];
  return place ? [lineLink(Number(number)), plain.slice(place.length)] : [plain];
}

export function lineLink(number) {
  return button(`Line ${number}`, () => showLine(number), "quiet line");
}
