// What every view uses: making elements, and putting figures into words.

/** An element. Strings among the children become text, never markup. */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function button(label, onclick, className = "") {
  return make("button", { type: "button", onclick, className }, label);
}

/** `confidence` is a probability, or null. */
export function card(title, confidence, ...children) {
  const sure = confidence === null ? "" : make("span", { className: "note end" }, `Confidence ${percent(confidence)}`);
  return make("article", { className: "card" }, make("div", { className: "top" }, make("h2", {}, title), sure), ...children);
}

export function folded(title, ...children) {
  return make("details", {}, make("summary", {}, title), ...children);
}

/** Never 0% or 100%, which a model cannot know. */
export function percent(probability) {
  if (probability > 0.99) return "over 99%";
  return probability < 0.01 ? "under 1%" : `${Math.round(100 * probability)}%`;
}

export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}
