// The panel. Each control shows some flags, and changes them.

import { VIEWPOINTS, eyeOf, isSheet, isSteep, look, orbit } from "./camera.js";
import { element, plainly, write } from "./dom.js";
import { Flags, placesFor, rounded } from "./flags.js";
import { placeSun, sun } from "./sun.js";
import { extent } from "./vectors.js";
import { widgets } from "./widgets.js";

/** @import { Entry, Setup } from "./server.js" */
/** @import { Session } from "./session.js" */
/** @import { Choice } from "./widgets.js" */

const AXES = ["x", "y", "z"];
const SHEET = "views front,top,right,iso";
const SCALES = ["10:1", "5:1", "2:1", "1:1", "1:2", "1:5", "1:10", "1:20", "1:50", "1:100", "1:200"];
const HINTS = {
  orbit: "Drag or arrow keys to orbit, with Shift to pan. Scroll or + and − to zoom, 0 to fit.",
  walk: "Drag or arrow keys to look round, with Shift to step aside or up. Scroll or W, A, S and D to walk.",
};

/** @type {(entry: Entry, kind: string) => string} */
const titled = ({ index, name }, kind) => name || `${kind} ${index}`;

/**
 * What a flag takes for an entry: its name if no other has it, else its number.
 * @type {(entry: Entry, all: Entry[]) => string}
 */
const key = ({ index, name }, all) =>
  name && all.filter((it) => it.name === name).length === 1 ? name : String(index);

/**
 * Makes a slider cross a length of the model in round steps, some hundreds of them, short of its ends.
 * @param {HTMLInputElement} slider
 * @param {number} least
 * @param {number} most
 */
function span(slider, least, most) {
  slider.disabled = !(most > least);
  if (slider.disabled) return;
  const places = placesFor(most - least) - 1;
  const step = 10 ** -places;
  const ends = [Math.floor(least / step + 1.001), Math.ceil(most / step - 1.001), 1];
  [slider.min, slider.max, slider.step] = ends.map((steps) => String(rounded(steps * step, places)));
}

/**
 * @param {Setup} setup
 * @param {Session} session
 */
export function connect(setup, session) {
  const { follow, list, check, field, slide } = widgets(session);
  /** @type {(id: string) => HTMLInputElement} */
  const input = (id) => element(id, HTMLInputElement);
  /** @type {(name: string) => string | undefined} */
  const started = (name) => new Flags(setup.flags).get(name);
  /** @type {(axis: number) => number[]} */
  const range = (axis) => session.shown?.bounds?.map((it) => it[axis]) ?? [0, 0];

  /**
   * A list for one flag, which is left out at the first choice.
   * @param {string} name
   * @param {Choice[]} choices
   */
  function choose(name, choices) {
    const first = started(name);
    const all = first && !choices.some(([it]) => it === first) ? [...choices, ...plainly([first])] : choices;
    list(
      name,
      () => [all, session.flags.get(name) ?? all[0][0]],
      (value) => session.flags.set(name, value !== all[0][0] && value),
    );
  }

  function camera() {
    list(
      "view",
      () => {
        const cameras = session.shown?.cameras ?? [];
        const name = VIEWPOINTS.find((it) => session.flags.has(it));
        /** @type {Choice[]} */
        const own = cameras.map((it) => [`camera ${key(it, cameras)}`, titled(it, "camera")]);
        /** @type {Choice[]} */
        const sides = setup.views.map((it) => [`view ${it}`, it]);
        const isNamed = name === "view" || name === "camera" || name === "views";
        const value = isNamed ? `${name} ${session.flags.get(name)}` : name ? "free" : "";
        return [[["", "default"], ...own, ...sides, [SHEET, "sheet of four"]], value];
      },
      (value) => {
        const [name, ...words] = value.split(" ");
        const { flags } = session;
        flags.drop(...VIEWPOINTS, "projection", "target", "up", "fov", "ortho", "zoom", "shift");
        if (!name.startsWith("view")) flags.drop("scale", "detail");
        if (name !== "views") flags.drop("separate-sections");
        // Only a camera of the file, once it was moved, gives the page a size in pixels.
        if (/^\d+x\d+$/.test(flags.get("size") ?? "")) flags.set("size", started("size") ?? false);
        session.walks = undefined;
        if (name) flags.set(name, words.join(" "));
      },
    );
    const ortho = input("ortho");
    check(
      ortho,
      () => (ortho.disabled = session.flags.has("view") || session.flags.has("views")) || session.flags.has("ortho"),
      (on) => {
        session.flags.drop(on ? "fov" : "scale");
        session.flags.set("ortho", on);
      },
    );
    check(
      input("upright"),
      () => session.flags.has("upright"),
      (on) => {
        const { flags, view } = session;
        // A steep camera is taken over as it was drawn, and then brought within the limit.
        const move = () => view && isSteep(view.shown) && (session.isWalking ? look : orbit)(view, 0, 0);
        const mayMove = on && view && (eyeOf(view.shown) || flags.has("ortho"));
        if (mayMove) move();
        flags.set("upright", on);
        if (mayMove) move();
      },
    );
    const gait = () => (session.isWalking ? "walk" : "orbit");
    follow(() => {
      element("gait", HTMLSelectElement).disabled = !session.shown || !eyeOf(session.shown);
      const hint = isSheet(session.flags) ? "A sheet places its own views." : HINTS[gait()];
      write(element("hint", HTMLElement), `${hint} With Alt, drag the sun.`);
    });
    list(
      "gait",
      () => [plainly(Object.keys(HINTS)), gait()],
      (value) => (session.walks = value === "walk"),
    );
  }

  /**
   * @param {HTMLInputElement} box
   * @param {string} layer
   */
  function tick(box, layer) {
    const inStyle = () => session.shown?.styleLayers.includes(layer) ?? false;
    // Enclosed shapes are closed with whichever layers they need.
    const isImplied = () => inStyle() || (session.shown?.closingLayers.includes(layer) ?? false);
    /** @type {(name: string) => boolean} */
    const isIn = (name) => session.flags.items(name).includes(layer);
    /** @type {(name: string, wanted: boolean) => void} */
    const mention = (name, wanted) => {
      const others = session.flags.items(name).filter((it) => it !== layer);
      session.flags.drop(name);
      session.flags.set(name, [...others, ...(wanted ? [layer] : [])].join(","));
    };
    check(
      box,
      () => (isImplied() || isIn("with")) && !isIn("without"),
      (on) => {
        mention("with", on && !inStyle());
        mention("without", !on && isImplied());
      },
    );
  }

  function layers() {
    for (const layer of setup.layers) {
      const [label, box] = [document.createElement("label"), document.createElement("input")];
      box.type = "checkbox";
      label.append(box, ` ${layer}`);
      element("layers", HTMLElement).append(label);
      tick(box, layer);
    }
  }

  function light() {
    const now = () => sun(session.flags, session.shown);
    slide(
      "azimuth",
      () => now()[0],
      (degrees) => placeSun(session.flags, degrees, now()[1]),
    );
    slide(
      "elevation",
      () => now()[1],
      (degrees) => placeSun(session.flags, now()[0], degrees),
    );
  }

  function animation() {
    const all = () => session.shown?.animations ?? [];
    const time = () => session.flags.numbers("time")?.[0] ?? 0;
    const duration = () => {
      const chosen = all().filter((it) => key(it, all()) === session.flags.get("animation"));
      return Math.max(0, ...(chosen.length ? chosen : all()).map((it) => it.duration ?? 0));
    };
    const button = element("play", HTMLButtonElement);
    follow(() => {
      element("motion", HTMLElement).hidden = all().length === 0;
      write(button, session.isPlaying ? "Pause" : "Play");
    });
    list(
      "animation",
      () => {
        /** @type {Choice[]} */
        const own = all().map((it) => [key(it, all()), titled(it, "animation")]);
        return [[["", "default"], ...own], session.flags.get("animation") ?? ""];
      },
      (value) => session.flags.set("animation", value),
    );
    slide(
      "time",
      (slider) => {
        slider.max = String(duration());
        return time();
      },
      (seconds) => {
        session.isPlaying = false;
        session.flags.setNumbers("time", [seconds], 3);
      },
    );
    // Each frame would overwrite what is being typed.
    input("time-number").addEventListener("focus", () => void session.settle());

    let [start, frame] = [0, 0];
    /** By the clock, so that a slow drawing skips frames and keeps the pace. */
    function advance() {
      if (!session.isPlaying) return;
      session.flags.setNumbers("time", [((performance.now() - start) / 1000) % (duration() || 1)], 2);
      session.changed("play");
      frame = requestAnimationFrame(advance);
    }
    button.addEventListener("click", () => {
      cancelAnimationFrame(frame);
      if (session.isPlaying) return void session.settle();
      session.isPlaying = true;
      start = performance.now() - 1000 * time();
      advance();
    });
  }

  function parts() {
    /** The last plane, if it lies across an axis. */
    function plane() {
      const [axis, at] = (session.flags.get("section") ?? "").toLowerCase().split("=");
      return AXES.includes(axis) ? { axis, at } : undefined;
    }
    list(
      "section",
      () => [[["", "none"], ...plainly(AXES)], plane()?.axis ?? session.flags.get("section") ?? ""],
      (axis) => (axis ? session.flags.set("section", axis) : session.flags.drop("section", "uncut")),
    );
    slide(
      "cut",
      (slider) => {
        const cut = plane();
        const axis = AXES.indexOf(cut?.axis ?? "");
        const [[least, most], closed] = [cut ? range(axis) : [0, 0], session.shown?.closedBounds];
        span(slider, least, most);
        if (cut?.at) return Number(cut.at);
        if (!cut || !closed) return undefined;
        return rounded((closed[0][axis] + closed[1][axis]) / 2, placesFor(most - least));
      },
      (at) => session.flags.set("section", `${plane()?.axis}=${at}`),
    );
  }

  function detail() {
    const [box, place] = [input("detail"), () => session.flags.numbers("detail")];
    const size = () => (session.shown ? extent(session.shown).size : 1);
    follow(() => (element("loupe", HTMLElement).hidden = !place()));
    check(
      box,
      () => session.flags.has("detail"),
      (on) => {
        const { flags, shown } = session;
        if (!on || !shown) return flags.drop("detail");
        // A detail is drawn on a sheet, which places its own cameras.
        flags.drop("camera", "orbit", "eye", "target", "up", "fov", "ortho", "zoom", "shift");
        if (!flags.has("view") && !flags.has("views")) flags.set("view", "front");
        flags.setNumbers("detail", [...extent(shown).middle, size() / 10], placesFor(size()) - 1);
      },
    );
    [...AXES, "radius"].forEach((name, k) =>
      slide(
        `detail-${name}`,
        (slider) => {
          const [least, most] = k < 3 ? range(k) : [0, size() / 2];
          span(slider, least, most);
          return place()?.[k];
        },
        (value) => session.flags.set("detail", place()?.with(k, value).join(",") ?? false),
      ),
    );
  }

  camera();
  list(
    "format",
    () => [plainly(setup.formats), session.format],
    (value) => (session.format = value),
  );
  choose("style", plainly(setup.styles));
  choose("size", [["", "default"], ...plainly(setup.papers.flatMap((it) => [it, `${it}-landscape`]))]);
  choose("units", [["", "default"], ...plainly(setup.units)]);
  choose("lighting", [["", "default"], ...plainly(setup.lightings)]);
  list(
    "scale",
    () => [[["", "default"], ...plainly(SCALES)], session.flags.get("scale") ?? ""],
    (value) => {
      session.flags.drop("zoom");
      session.flags.set("scale", value);
    },
  );
  layers();
  tick(input("sizes"), "dimension");
  light();
  animation();
  parts();
  detail();
  for (const name of ["crop", "faceted", "ground"]) {
    check(
      input(name),
      () => session.flags.has(name),
      (on) => session.flags.set(name, on),
    );
  }
  for (const name of ["explode", "exposure"]) {
    slide(
      name,
      () => session.flags.numbers(name)?.[0] ?? 0,
      (value) => session.flags.set(name, value !== 0 && String(value)),
    );
  }
  field(
    input("title"),
    () => session.flags.get("title") ?? "",
    (text) => session.flags.set("title", text),
  );
  field(
    input("kerf"),
    () => session.flags.get("kerf") ?? "",
    // The flag would take a bare number for pixels.
    (text) => session.flags.set("kerf", text.trim().replace(/[\d.]$/, "$&mm")),
  );
}
