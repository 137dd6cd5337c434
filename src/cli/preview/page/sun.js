// Where the sun stands, and moving it.

import { clamp, rounded } from "./flags.js";
import { bearing, extent, plus, wrapped } from "./vectors.js";

/** @import { Flags } from "./flags.js" */
/** @import { Shown } from "./server.js" */

/** For a drawing that has no light. */
const UNLIT = [-30, 48];

/**
 * As set, else that of the drawing's own light. A lamp is seen from the middle of the model.
 * @param {Flags} flags
 * @param {Shown | undefined} shown
 */
export function sun(flags, shown) {
  const own = shown?.light && bearing(plus(shown.light, extent(shown).middle, -shown.light[3]), shown);
  return flags.numbers("sun") ?? own?.map((degrees) => rounded(degrees, 1)) ?? UNLIT;
}

/**
 * @param {Flags} flags
 * @param {number} azimuth
 * @param {number} elevation
 */
export function placeSun(flags, azimuth, elevation) {
  flags.drop("light", "lamp");
  flags.setNumbers("sun", [Math.abs(azimuth) > 180 ? wrapped(azimuth) : azimuth, clamp(elevation, -90, 90)], 1);
}
