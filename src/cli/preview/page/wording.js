// Puts the program's errors and notes in terms of the page's controls.

/** @type {Record<string, string | undefined>} A flag that has no control keeps its name. */
const CONTROLS = {
  animation: "Clip",
  camera: "View",
  crop: "Crop",
  detail: "Detail",
  explode: "Explode",
  exposure: "Exposure",
  faceted: "Faceted",
  ground: "Ground",
  kerf: "Kerf",
  lighting: "Lines",
  ortho: "Parallel",
  scale: "Scale",
  section: "Section",
  size: "Paper",
  style: "Style",
  sun: "Sun",
  time: "Time",
  title: "Title",
  units: "Units",
  upright: "Upright",
  view: "View",
};

/** @type {[RegExp, string][]} What takes more than the name of a control. */
const PHRASES = [
  [/--orbit or --view/g, "another View"],
  [/--views or --view/g, "a sheet or a side as its View"],
  [/name one with --with/g, "tick one under Layers"],
  [/--with ([a-z-]+)/g, "the $1 layer"],
  [/(?<=--shift need a page: )add --size/g, "press 0 on the drawing to fit it again, or add --size"],
  [/--views\b/g, "a sheet"],
  [/--zoom\b/g, "zooming"],
  [/--shift\b/g, "panning"],
  [/'(--[a-z-]+) <[^>]*>'/g, "$1"],
];

/** As the library quotes a name, or the parser of flags a value. */
const QUOTED = /("(?:[^"\\]|\\.)*"|(?<=value )'.*?'(?= for ))/;

/** @param {string} text */
function reworded(text) {
  const phrased = PHRASES.reduce((all, [flags, words]) => all.replace(flags, words), text);
  return phrased.replace(/(?<!\S)--([a-z-]+)/g, (flag, name) => CONTROLS[name] ?? flag);
}

/**
 * Names are left as they are: the model's, and those in quotes.
 * @param {string} message
 * @param {string} model
 */
export function worded(message, model) {
  const named = `${model}: `;
  const pieces = message.split(named).map((it) => it.split(QUOTED));
  return pieces.map((parts) => parts.map((it, k) => (k % 2 ? it : reworded(it))).join("")).join(named);
}
