// The panel. Each control shows some flags, and changes them.

import { VIEWPOINTS, placeSun, sun } from "./camera.js";
import { element, offer, plainly } from "./dom.js";
import { placesFor, rounded } from "./flags.js";

/** @import { Session } from "./main.js" */
/** @import { Entry, Setup } from "./server.js" */

/** @typedef {[value: string, label: string]} Choice */

const AXES = ["x", "y", "z"];
/** The slider of a section crosses the model in this many steps. */
const CUTS = 200;

/** @type {(entry: Entry, kind: string) => string} */
const titled = ({ index, name }, kind) => name || `${kind} ${index}`;

/**
 * What a flag takes for an entry: its name if no other has it, else its number.
 * @type {(entry: Entry, all: Entry[]) => string}
 */
const key = ({ index, name }, all) =>
  name && all.filter((it) => it.name === name).length === 1 ? name : String(index);

/**
 * Wires the controls up, and gives the function that makes them show the session.
 * @param {Setup} setup
 * @param {Session} session
 */
export function connect(setup, session) {
  /** @type {(() => void)[]} */
  const refreshers = [];

  /**
   * @param {string} id
   * @param {() => [choices: Choice[], value: string, label?: string]} read
   * @param {(value: string) => void} write
   */
  function list(id, read, write) {
    const select = element(id, HTMLSelectElement);
    refreshers.push(() => offer(select, ...read()));
    select.addEventListener("change", () => {
      write(select.value);
      session.changed();
    });
  }

  /**
   * @param {HTMLInputElement} box
   * @param {() => boolean} read
   * @param {(on: boolean) => void} write
   */
  function check(box, read, write) {
    refreshers.push(() => (box.checked = read()));
    box.addEventListener("change", () => {
      write(box.checked);
      session.changed();
    });
  }

  /**
   * @param {string} id
   * @param {(slider: HTMLInputElement) => number} read
   * @param {(value: number) => void} write
   */
  function slide(id, read, write) {
    const slider = element(id, HTMLInputElement);
    refreshers.push(() => (slider.valueAsNumber = read(slider)));
    slider.addEventListener("input", () => {
      write(slider.valueAsNumber);
      session.changed("moving");
    });
  }

  /**
   * A list for one flag, which is left out at the first choice.
   * @param {string} name
   * @param {Choice[]} choices
   */
  function choose(name, choices) {
    const started = setup.flags.findLast(([known]) => known === name)?.[1];
    const all = started && !choices.some(([it]) => it === started) ? [...choices, ...plainly([started])] : choices;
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
        return [[["", "default"], ...own, ...sides], value];
      },
      (value) => {
        const [name, ...words] = value.split(" ");
        const { flags } = session;
        flags.drop(...VIEWPOINTS, "projection", "target", "up", "fov", "ortho", "zoom", "shift");
        if (name !== "view") flags.drop("scale");
        if (name) flags.set(name, words.join(" "));
      },
    );
    const ortho = element("ortho", HTMLInputElement);
    check(
      ortho,
      () => (ortho.disabled = session.flags.has("view") || session.flags.has("views")) || session.flags.has("ortho"),
      (on) => {
        session.flags.drop(on ? "fov" : "scale");
        session.flags.set("ortho", on);
      },
    );
  }

  function layers() {
    for (const layer of setup.layers) {
      const [label, box] = [document.createElement("label"), document.createElement("input")];
      box.type = "checkbox";
      label.append(box, ` ${layer}`);
      element("layers", HTMLElement).append(label);
      const inStyle = () => session.shown?.styleLayers.includes(layer) ?? false;
      /** @type {(name: string, wanted: boolean) => void} */
      const mention = (name, wanted) => {
        const others = session.flags.items(name).filter((it) => it !== layer);
        session.flags.drop(name);
        session.flags.set(name, [...others, ...(wanted ? [layer] : [])].join(","));
      };
      check(
        box,
        () =>
          (inStyle() || session.flags.items("with").includes(layer)) && !session.flags.items("without").includes(layer),
        (on) => {
          mention("with", on && !inStyle());
          mention("without", !on && inStyle());
        },
      );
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
    refreshers.push(() => (element("motion", HTMLElement).hidden = all().length === 0));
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
        const chosen = all().filter((it) => key(it, all()) === session.flags.get("animation"));
        slider.max = String(Math.max(0, ...(chosen.length ? chosen : all()).map((it) => it.duration ?? 0)));
        return session.flags.numbers("time")?.[0] ?? 0;
      },
      (seconds) => session.flags.setNumbers("time", [seconds], 2),
    );
  }

  function parts() {
    /** The last plane, if it lies across an axis, and the model's range along that. */
    function plane() {
      const [axis, at] = (session.flags.get("section") ?? "").toLowerCase().split("=");
      const range = AXES.includes(axis) ? session.shown?.bounds?.map((it) => it[AXES.indexOf(axis)]) : undefined;
      return range && { axis, at, least: range[0], extent: range[1] - range[0] };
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
        slider.disabled = !cut?.extent;
        return CUTS * (cut?.at && cut.extent ? (Number(cut.at) - cut.least) / cut.extent : 0.5);
      },
      (step) => {
        const cut = plane();
        if (!cut) return;
        const at = rounded(cut.least + (cut.extent * step) / CUTS, placesFor(cut.extent));
        session.flags.set("section", `${cut.axis}=${at}`);
      },
    );
    slide(
      "explode",
      () => session.flags.numbers("explode")?.[0] ?? 0,
      (factor) => session.flags.set("explode", factor > 0 && String(factor)),
    );
  }

  camera();
  choose("style", plainly(setup.styles));
  choose("size", [["", "default"], ...plainly(setup.papers.flatMap((it) => [it, `${it}-landscape`]))]);
  choose("lighting", [["", "default"], ...plainly(setup.lightings)]);
  layers();
  light();
  animation();
  parts();
  for (const name of ["upright", "ground"]) {
    check(
      element(name, HTMLInputElement),
      () => session.flags.has(name),
      (on) => session.flags.set(name, on),
    );
  }
  return () => refreshers.forEach((refresh) => refresh());
}
