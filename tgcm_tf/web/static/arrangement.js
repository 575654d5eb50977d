// A paragraph whose sentences can be moved, with the probability of its order and of each step.

import { draggable } from "./dragging.js";
import { latest } from "./output.js";
import { button, make, percent } from "./parts.js";
import { ask } from "./server.js";

const STRAY = 0.5;

function row(index, written) {
  const step = (sign, direction) => make("button", { type: "button", className: direction, tabIndex: -1, ariaLabel: `Move ${direction}` }, sign);
  const parts = { index, link: make("div", { className: "link" }), up: step("↑", "up"), down: step("↓", "down") };
  const words = make("span", { className: "words" }, make("bdi", {}, written));
  const grip = make("span", { className: "grip", ariaHidden: true }, "⠿");
  const box = make("div", { className: "sentence", tabIndex: 0 }, grip, words, parts.up, parts.down);
  return { ...parts, box, item: make("li", {}, parts.link, box) };
}

/** `changed(order)` hears of each new order, and `remember(undo)` gets the way back from it. */
export function arrangement({ sentences, written, order }, { model, signal, report, changed, remember }) {
  const best = order.map((index) => row(index, written[index]));
  const list = make("ol", { className: "sentences" }, ...best.map((each) => each.item));
  const confidence = make("h2", { className: "confidence", ariaLive: "polite" });
  const flow = make("span", { className: "flow note" });
  const reset = button("Best order", () => arrangeByUser(best), "quiet reset end");
  const top = make("div", { className: "top figures" }, make("div", {}, confidence, flow), reset);
  const card = make("article", { className: "card" }, top, list);
  let rows = best;

  const rescore = latest(
    async (wanted) => {
      showFigures(await ask("score", { sentences: rows.map((each) => sentences[each.index]), model }, wanted));
      report("");
    },
    signal,
    (problem) => {
      showFigures(null, "unknown");
      report(problem);
    },
  );

  /** With no score, the figures of an earlier order are wiped. */
  function showFigures(score, otherwise) {
    card.classList.toggle("scored", Boolean(score));
    confidence.textContent = `Confidence ${score ? percent(score.probability) : otherwise}`;
    flow.textContent = score?.flow === null ? "No flow from this model" : `Flow ${score ? percent(score.flow) : otherwise}`;
    rows.forEach(({ box, link }, place) => {
      const chance = place < rows.length - 1 ? score?.steps[place] : undefined;
      const stray = box.classList.toggle("stray", score?.belongs?.[place] < STRAY);
      const step = chance === undefined ? "" : `${place ? "Next" : "First"}: ${percent(chance)}`;
      link.textContent = [step, stray && "May not belong"].filter(Boolean).join(". ");
      link.dataset.tone = chance === undefined ? "" : chance > 0.6 ? "strong" : chance > 0.25 ? "middling" : "weak";
      link.style.setProperty("--strength", chance ?? 0);
    });
  }

  function draw() {
    rows.forEach(({ up, down }, place) => {
      up.disabled = !place;
      down.disabled = place === rows.length - 1;
    });
    reset.disabled = rows.every((each, place) => each === best[place]);
    showFigures(null, "…");
  }

  /** The others move round the row that is `held`, so that it keeps the focus and the pointer. */
  function arrange(next, held = next.find((each) => each.box === document.activeElement) ?? next[0]) {
    const place = next.indexOf(held);
    held.item.before(...next.slice(0, place).map((each) => each.item));
    held.item.after(...next.slice(place + 1).map((each) => each.item));
    rows = next;
    draw();
    rescore();
    changed(rows.map((each) => each.index));
  }

  function arrangeByUser(next, held) {
    const before = rows;
    remember(() => arrange(before));
    arrange(next, held);
  }

  function withAt(moving, place) {
    return rows.filter((each) => each !== moving).toSpliced(place, 0, moving);
  }

  for (const each of best) {
    const shift = (by) => {
      const place = rows.indexOf(each) + by;
      if (place < 0 || place >= rows.length) return;
      arrangeByUser(withAt(each, place), each);
      each.box.scrollIntoView({ block: "nearest" });
    };
    each.up.onclick = () => shift(-1);
    each.down.onclick = () => shift(1);
    each.box.addEventListener("keydown", (event) => {
      const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (!by) return;
      event.preventDefault();
      shift(by);
    });
    let step; // only the first of a drag's moves is remembered, so that one undo takes it all back
    draggable(each.box, {
      start: () => (step = arrangeByUser),
      over(y) {
        const middle = ({ top, bottom }) => (top + bottom) / 2;
        const place = rows.filter((other) => other !== each && middle(other.box.getBoundingClientRect()) < y).length;
        if (rows[place] === each) return;
        step(withAt(each, place), each);
        step = arrange;
      },
    });
  }

  // Many paragraphs would fill the server's queue, so each is scored when it comes into view.
  const seen = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    seen.disconnect();
    rescore();
  });
  seen.observe(card);
  draw();
  return card;
}
