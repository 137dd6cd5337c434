// The pointer, the wheel and the keys, on the drawing.

import { isSheet, look, orbit, pan, walk, zoom } from "./camera.js";
import { placeSun, sun } from "./sun.js";

/** @import { Session } from "./session.js" */

const DEGREES_A_PIXEL = 0.4;
/** Looking round turns the whole picture, so it goes slower. */
const LOOKING = 0.15;
/** What an arrow key counts for, in pixels of a drag. */
const STEP = 12.5;
const ZOOM_STEP = 1.25;
/** In shares of the model's size: a step of a walk, and what a pixel of a drag counts for. */
const PACE = 1 / 50;
const PACE_A_PIXEL = PACE / 25;
/** In milliseconds: turns of the wheel that lie farther apart are undone apart. */
const WHEEL_PAUSE = 500;

/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, number | undefined>} */
const ZOOMS = { "+": 1, "=": 1, "-": -1 };
/** @type {Record<string, number[] | undefined>} By their place, which is the same on any layout. */
const WALKS = { KeyW: [0, 0, PACE], KeyA: [-PACE, 0, 0], KeyS: [0, 0, -PACE], KeyD: [PACE, 0, 0] };

/**
 * @param {HTMLElement} stage
 * @param {Session} session
 */
export function listen(stage, session) {
  const { page } = session;
  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  let lastWheel = -Infinity;

  /** @param {(view: import("./camera.js").View) => void} how */
  function move(how) {
    const { view } = session;
    if (!view || isSheet(view.flags)) return;
    // A walk out of the door goes on as a walk.
    session.walks ??= session.isWalking;
    how(view);
    session.changed("move");
  }

  /**
   * @param {{ shiftKey: boolean, altKey: boolean }} keys
   * @param {number} right in pixels
   * @param {number} down
   */
  function drag({ shiftKey, altKey }, right, down) {
    const [across, rise] = [right * DEGREES_A_PIXEL, down * DEGREES_A_PIXEL];
    if (altKey) {
      const [azimuth, elevation] = sun(session.flags, session.shown);
      placeSun(session.flags, azimuth + across, elevation - rise);
      session.changed("sun");
    } else if (session.isWalking) {
      const aside = [-right * PACE_A_PIXEL, down * PACE_A_PIXEL, 0];
      move((view) => (shiftKey ? walk(view, aside) : look(view, -right * LOOKING, down * LOOKING)));
    } else {
      move((view) =>
        shiftKey ? pan(view.flags, right / page.width, -down / page.height) : orbit(view, -across, rise),
      );
    }
  }

  /**
   * Walks on, or enlarges the picture.
   * @param {number} steps
   * @param {{ clientX: number, clientY: number }} [about]
   */
  function approach(steps, about) {
    const { x, y, width, height } = page.getBoundingClientRect();
    const place = about ? [(about.clientX - x) / width - 0.5, 0.5 - (about.clientY - y) / height] : [0, 0];
    move((view) =>
      session.isWalking ? walk(view, [0, 0, steps * PACE]) : zoom(view.flags, ZOOM_STEP ** steps, place),
    );
  }

  stage.addEventListener("pointerdown", (event) => {
    session.history.endGesture();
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
      approach(Math.log(apart(event) / apart(last)) / Math.log(ZOOM_STEP), other);
    } else if (right || down) {
      drag({ shiftKey: event.shiftKey || event.buttons > 1, altKey: event.altKey }, right, down);
    }
  });
  stage.addEventListener("lostpointercapture", (event) => {
    pointers.delete(event.pointerId);
    session.endGesture();
  });
  stage.addEventListener("contextmenu", (event) => event.preventDefault());

  /** @param {WheelEvent} event */
  function onWheel(event) {
    event.preventDefault();
    const notches = event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 100 : 3);
    if (event.timeStamp - lastWheel > WHEEL_PAUSE) session.history.endGesture();
    lastWheel = event.timeStamp;
    // A pinch on a touchpad comes as small turns of the wheel, with Ctrl.
    approach(-notches * (event.ctrlKey ? 4 : 1), event);
  }
  stage.addEventListener("wheel", onWheel, { passive: false });

  stage.addEventListener("keydown", (event) => {
    const [arrow, steps, way] = [ARROWS[event.key], ZOOMS[event.key], WALKS[event.code]];
    if (event.ctrlKey || event.metaKey) return;
    if (!event.repeat && (arrow || steps || way)) session.history.endGesture();
    if (arrow) {
      // A drag takes hold of the room, and a key turns the head.
      const pixels = session.isWalking && !event.altKey ? -2 * STEP : STEP;
      drag(event, arrow[0] * pixels, arrow[1] * pixels);
    } else if (steps) {
      approach(steps);
    } else if (way && session.isWalking) {
      move((view) => walk(view, way));
    } else if (event.key === "0") {
      session.flags.drop("zoom", "shift");
      session.changed();
    } else {
      return;
    }
    event.preventDefault();
  });
}
