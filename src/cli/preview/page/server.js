// Everything that is asked of the server.

/** @import { Flag } from "./flags.js" */

/**
 * @typedef {object} Setup
 * @property {string} identity the same for each run on this model with these flags
 * @property {string} name the model's
 * @property {Flag[]} flags those that the preview was started with
 * @property {string} format likewise
 * @property {string[]} views
 * @property {string[]} units
 * @property {string[]} lightings
 * @property {string[]} styles
 * @property {string[]} papers
 * @property {string[]} layers
 * @property {string[]} formats
 */

/** @typedef {{ index: number, name: string, duration?: number }} Entry */

/**
 * A drawing, and what the controls need to know of it.
 * @typedef {object} Shown
 * @property {string} svg
 * @property {{ name: string, command: string }} file
 * @property {string[]} notes
 * @property {number[][] | null} camera its matrix, by rows
 * @property {string[]} styleLayers those that would be selected without `--with` and `--without`
 * @property {string[]} closingLayers those that enclosed shapes are drawn with, selected or not
 * @property {number} viewHeight in pixels: what `--fov` spans
 * @property {number[]} viewMiddle the point of the page that the camera is aimed at, before `--shift`
 * @property {boolean} hasSize whether a flag or the style chose the paper
 * @property {number[] | null} light the way to a sun and 0, or the place of a lamp and 1
 * @property {number[][] | null} bounds
 * @property {number[][] | null} closedBounds before any explosion
 * @property {"y" | "z"} upAxis
 * @property {Entry[]} cameras
 * @property {Entry[]} animations
 */

/** @typedef {{ saves: number }} News */

/** The server's own reason, as against a failure to reach it. */
export class Refusal extends Error {}

const page = String(Math.random());

/**
 * @param {string} path
 * @param {object} [order]
 */
async function ask(path, order) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(path, order && { method: "POST", headers, body: JSON.stringify(order) });
  // A later run on this port has another secret.
  if (response.status === 403) throw new Error(await response.text());
  if (!response.ok) throw new Refusal(await response.text());
  return response;
}

/** @returns {Promise<Setup>} */
export async function setup() {
  return (await ask("setup")).json();
}

/**
 * @param {Flag[]} flags
 * @param {string} format
 * @param {boolean} draft
 * @returns {Promise<Shown>}
 */
export async function draw(flags, format, draft) {
  return (await ask("draw", { flags, format, draft, page })).json();
}

/**
 * @param {Flag[]} flags
 * @param {string} format
 */
export async function file(flags, format) {
  return (await ask("draw", { flags, format, save: true })).blob();
}

/**
 * Waits a while for the next save, if it is told the count so far.
 * @param {number} [saves]
 * @returns {Promise<News>}
 */
export async function news(saves) {
  return (await ask(`saves?after=${saves ?? ""}`)).json();
}
