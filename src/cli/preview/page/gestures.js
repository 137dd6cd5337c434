// The pointer, the wheel and the keys, on the drawing.

import { orbit, pan, placeSun, sun, zoom } from "./camera.js";

/** @import { Session } from "./main.js" */

const DEGREES_A_PIXEL = 0.4;
/** What an arrow key counts for, in pixels of a drag. */
const STEP = 12.5;
const ZOOM_STEP = 1.25;

/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, number | undefined>} */
const ZOOMS = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP };

/**
 * @param {HTMLElement} stage
 * @param {HTMLImageElement} page
 * @param {Session} session
 */
export function listen(stage, page, session) {
  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  // A sheet of views places its own cameras.
  const isSheet = () => session.flags.has("views");

  /**
   * @param {{ shiftKey: boolean, altKey: boolean }} keys
   * @param {number} right in pixels
   * @param {number} down
   */
  function drag({ shiftKey, altKey }, right, down) {
    const { flags, shown } = session;
    if (!shown || (isSheet() && !altKey)) return;
    const [across, rise] = [right * DEGREES_A_PIXEL, down * DEGREES_A_PIXEL];
    if (altKey) {
      const [azimuth, elevation] = sun(flags, shown);
      placeSun(flags, azimuth + across, elevation - rise);
    } else if (shiftKey) {
      pan(flags, right / page.width, -down / page.height);
    } else {
      orbit(flags, shown, page, -across, rise);
    }
    session.changed("moving");
  }

  /**
   * @param {number} factor
   * @param {{ clientX: number, clientY: number }} about
   */
  function zoomAt(factor, { clientX, clientY }) {
    const { x, y, width, height } = page.getBoundingClientRect();
    if (!session.shown || isSheet()) return;
    zoom(session.flags, factor, [(clientX - x) / width - 0.5, 0.5 - (clientY - y) / height]);
    session.changed("moving");
  }

  stage.addEventListener("pointerdown", (event) => {
    stage.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  });
  stage.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    pointers.set(event.pointerId, event);
    const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    const other = [...pointers.values()].find((it) => it !== event);
    if (other) {
      // Each of two fingers pinches about the other.
      /** @type {(finger: PointerEvent) => number} */
      const apart = (finger) => Math.hypot(finger.clientX - other.clientX, finger.clientY - other.clientY) || 1;
      zoomAt(apart(event) / apart(last), other);
    } else if (right || down) {
      drag({ shiftKey: event.shiftKey || event.buttons > 1, altKey: event.altKey }, right, down);
    }
  });
  stage.addEventListener("lostpointercapture", (event) => {
    pointers.delete(event.pointerId);
    session.rest();
  });
  stage.addEventListener("contextmenu", (event) => event.preventDefault());

  /** @param {WheelEvent} event */
  function onWheel(event) {
    event.preventDefault();
    const notches = event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 100 : 3);
    // A pinch on a touchpad comes as small turns of the wheel, with Ctrl.
    zoomAt(ZOOM_STEP ** (-notches * (event.ctrlKey ? 4 : 1)), event);
  }
  stage.addEventListener("wheel", onWheel, { passive: false });

  stage.addEventListener("keydown", (event) => {
    const [arrow, factor] = [ARROWS[event.key], ZOOMS[event.key]];
    if (event.ctrlKey || event.metaKey) return;
    if (arrow) {
      drag(event, arrow[0] * STEP, arrow[1] * STEP);
    } else if (factor && !isSheet()) {
      zoom(session.flags, factor, [0, 0]);
      session.changed("moving");
    } else if (event.key === "0") {
      session.flags.drop("zoom", "shift");
      session.changed();
    } else {
      return;
    }
    event.preventDefault();
  });
}
