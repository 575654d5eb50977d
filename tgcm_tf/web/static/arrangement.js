// A paragraph whose sentences can be moved, with its flow and the strength of each link.

import { ask, make, percent } from "./parts.js";

const STRAY = 0.5;
const SETTLE_MS = 120;

/** `links[a][b]`: the share of the orders found, by probability, in which b comes straight after a. */
function linkStrengths(best) {
  const found = [best, ...best.alternatives];
  const weights = found.map((each) => Math.exp(each.log_prob - best.log_prob));
  const total = weights.reduce((sum, weight) => sum + weight);
  const links = best.order.map(() => best.order.map(() => 0));
  found.forEach(({ order }, rank) => {
    order.slice(1).forEach((after, place) => (links[order[place]][after] += weights[rank] / total));
  });
  return links;
}

function row(sentence, index) {
  const step = (sign, direction, by) =>
    make("button", { type: "button", className: direction, value: by, tabIndex: -1, ariaLabel: `Move ${direction}` }, sign);
  const parts = { index, sentence, link: make("div"), stray: make("small") };
  parts.buttons = [step("↑", "up", -1), step("↓", "down", 1)];
  parts.box = make(
    "div",
    { className: "sentence", tabIndex: 0 },
    make("span", { className: "grip", ariaHidden: true }, "⠿"),
    make("span", { className: "words" }, make("bdi", {}, sentence), parts.stray),
    ...parts.buttons,
  );
  return { ...parts, item: make("li", {}, parts.link, parts.box) };
}

export function arrangement(best, { model, signal, report }) {
  const links = linkStrengths(best);
  const bestRows = best.sentences.map((sentence, place) => row(sentence, best.order[place]));
  const list = make("ol", { className: "sentences" }, ...bestRows.map((each) => each.item));
  const flow = make("h2", { className: "flow", ariaLive: "polite" }, "Flow …");
  const meter = make("meter", { low: 0.33, high: 0.66, optimum: 1, ariaLabel: "Flow" });
  const reset = make("button", { type: "button", className: "quiet reset" }, "Best order");
  const copy = make("button", { type: "button", className: "quiet end", hidden: !navigator.clipboard }, "Copy");
  const card = make("article", { className: "card" }, make("div", { className: "top" }, flow, meter, reset, copy), list);
  let rows = [...bestRows];
  let scoring = new AbortController();
  let timer;

  function draw() {
    rows.forEach(({ index, link, buttons }, place) => {
      const strength = place ? links[rows[place - 1].index][index] : 0;
      const tone = strength > 0.6 ? "strong" : strength > 0.25 ? "middling" : "weak";
      Object.assign(link, { hidden: !place, className: `link ${tone}`, textContent: `Link: ${percent(strength)}` });
      link.style.setProperty("--strength", strength);
      buttons[0].disabled = !place;
      buttons[1].disabled = place === rows.length - 1;
    });
    reset.hidden = rows.every((each, place) => each === bestRows[place]);
    card.classList.add("stale");
    scoring.abort();
    clearTimeout(timer);
    timer = setTimeout(score, SETTLE_MS);
  }

  async function score() {
    const wanted = AbortSignal.any([signal, (scoring = new AbortController()).signal]);
    try {
      const { answer } = await ask("score", { sentences: rows.map((each) => each.sentence), model }, wanted);
      meter.value = answer.flow ?? answer.coherence;
      flow.textContent = `${answer.flow === null ? "Coherence" : "Flow"} ${meter.value.toFixed(2)}`;
      rows.forEach(({ box, stray }, place) => {
        stray.textContent = box.classList.toggle("stray", answer.belongs?.[place] < STRAY) ? "May not belong here" : "";
      });
      card.classList.remove("stale");
      report("");
    } catch (problem) {
      if (!wanted.aborted) report(problem.message);
    }
  }

  /** The others move round it, so that it keeps the focus and the pointer. */
  function move(moving, place) {
    if (place < 0 || place >= rows.length || rows[place] === moving) return;
    rows = rows.filter((each) => each !== moving);
    rows.splice(place, 0, moving);
    moving.item.before(...rows.slice(0, place).map((each) => each.item));
    moving.item.after(...rows.slice(place + 1).map((each) => each.item));
    draw();
  }

  for (const each of bestRows) {
    const { item, box, buttons } = each;
    const shift = (by) => move(each, rows.indexOf(each) + by);
    for (const button of buttons) button.addEventListener("click", () => shift(Number(button.value)));
    box.addEventListener("keydown", (event) => {
      const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (!by) return;
      event.preventDefault();
      shift(by);
    });
    box.addEventListener("pointerdown", ({ button, target, pointerId, pointerType }) => {
      // A finger on the words scrolls the page.
      if (button || buttons.includes(target) || (pointerType === "touch" && target.className !== "grip")) return;
      box.setPointerCapture(pointerId);
      item.classList.add("dragged");
    });
    box.addEventListener("pointermove", ({ pointerId, clientY }) => {
      if (!item.classList.contains("dragged") || !box.hasPointerCapture(pointerId)) return;
      const above = (other) => {
        const { top, bottom } = other.box.getBoundingClientRect();
        return other !== each && (top + bottom) / 2 < clientY;
      };
      move(each, rows.filter(above).length);
    });
    box.addEventListener("lostpointercapture", ({ target }) => target === box && item.classList.remove("dragged"));
  }
  reset.addEventListener("click", () => bestRows.forEach((each, place) => move(each, place)));
  copy.addEventListener("click", async () => {
    await navigator.clipboard.writeText(rows.map((each) => each.sentence).join(" "));
    copy.textContent = "Copied";
    setTimeout(() => (copy.textContent = "Copy"), 1500);
  });

  // Many paragraphs would fill the server's queue, so each is scored when it comes into view.
  const seen = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    seen.disconnect();
    draw();
  });
  seen.observe(card);
  return card;
}
