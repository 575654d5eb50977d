// Dragging a row of a list by mouse or finger. Near an edge of the window, the page scrolls.

const EDGE = 56; // pixels
const SPEED = 0.3; // pixels a frame, for each that the pointer is inside the edge

/** Calls `over(y)` with the pointer's height in the window, for as long as `box` is dragged. */
export function draggable(box, { start, over }) {
  let y = null;
  let moved = false;

  function scroll() {
    if (y === null) return;
    const depth = Math.min(y - EDGE, 0) + Math.max(y - (innerHeight - EDGE), 0);
    if (depth && moved) {
      scrollBy(0, SPEED * depth);
      over(y);
    }
    requestAnimationFrame(scroll);
  }

  box.addEventListener("pointerdown", ({ button, target, pointerId, pointerType, clientY }) => {
    // A finger on the words scrolls the page.
    if (button || target.closest("button") || (pointerType === "touch" && target.className !== "grip")) return;
    box.setPointerCapture(pointerId);
    box.classList.add("dragged");
    [y, moved] = [clientY, false];
    start();
    scroll();
  });
  box.addEventListener("pointermove", ({ clientY }) => {
    if (y === null || clientY === y) return;
    [y, moved] = [clientY, true];
    over(y);
  });
  box.addEventListener("lostpointercapture", ({ target }) => {
    if (target !== box) return;
    y = null;
    box.classList.remove("dragged");
  });
}
