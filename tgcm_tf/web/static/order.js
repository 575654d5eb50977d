// The view of Order: a card for each paragraph, and the whole text as `tgcm order` prints it.

import { arrangement } from "./arrangement.js";
import { nameFor } from "./files.js";
import { message } from "./messages.js";
import { latest, output } from "./output.js";
import { count, folded, make } from "./parts.js";
import { gathered } from "./server.js";

const WORDS = {
  Confidence: "is the probability that this exact order is the right one. It falls as paragraphs grow.",
  Flow: "is the probability that the paragraph is neither shuffled nor has a stray sentence. It can be high when several orders would do.",
  "First and Next": "give the probability that a sentence comes at that place, after those above it. Multiplied together, they are the confidence.",
};

export function orderView({ request, file, signal, report, remember, state }) {
  const orders = {};
  const whole = output("The whole text", () => nameFor(file, "ordered", state.format === "markdown" ? "markdown" : null), file?.crlf);
  const notes = make("div", { className: "unread" });
  const words = Object.entries(WORDS).map(([word, meaning]) => make("p", {}, make("strong", {}, word), ` ${meaning}`));
  const cards = make("div");
  const element = make("div", {}, whole.element, cards, notes, folded("What the figures mean", ...words));

  const write = latest(
    async (wanted) => {
      const { text, warnings } = await gathered("write", { ...request, orders }, wanted);
      whole.set(text);
      const stayed = warnings.filter((each) => each.includes("left as it is"));
      notes.replaceChildren(...stayed.map((each) => make("p", {}, ...message(each))));
    },
    signal,
    report,
  );

  function add(item) {
    if (item.error) return cards.append(make("p", { className: "card unread" }, ...message(item.error)));
    if (item.order.length === 1) {
      const alone = make("p", { className: "note" }, "One sentence has no order to find.");
      return cards.append(make("article", { className: "card" }, make("p", { dir: "auto" }, item.written[0]), alone));
    }
    orders[item.number] = item.order;
    const changed = (order) => {
      orders[item.number] = order;
      whole.set(null);
      write();
    };
    cards.append(arrangement(item, { model: item.model ?? request.model, signal, report, changed, remember }));
  }

  function finish() {
    write();
    const done = Object.keys(orders).length;
    return done ? `${count(done, "paragraph")} ordered. Drag a sentence, or use its arrows, to try another order.` : "Nothing was ordered.";
  }

  return { element, add, finish };
}
