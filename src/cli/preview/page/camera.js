// Moves the camera, by changing its flags.

import { clamp, placesFor, rounded } from "./flags.js";
import { DEGREE, bearing, cross, direction, dot, extent, length, plus, scaled, wrapped } from "./vectors.js";

/** @import { Flags } from "./flags.js" */
/** @import { Shown } from "./server.js" */
/** @import { Vector } from "./vectors.js" */

/** @typedef {{ flags: Flags, shown: Shown, page: HTMLImageElement }} View */

/** No two of these can be given together. */
export const VIEWPOINTS = ["camera", "view", "views", "orbit", "eye"];

/** The limit of `--zoom` and `--shift`. */
const MOST_ZOOM = 1000;
/** In degrees: within the limit of `--upright`, with room for rounding. */
const STEEPEST_UPRIGHT = 59;

/**
 * A sheet places its own cameras.
 * @param {Flags} flags
 */
export function isSheet(flags) {
  return flags.has("views") || flags.has("detail");
}

/**
 * Where a camera in perspective stands: the one point at which three rows of its matrix give 0.
 * @param {Shown} shown
 */
export function eyeOf({ camera }) {
  if (!camera || length(camera[3]) === 0) return undefined;
  const [x, y, , w] = camera;
  const terms = [cross(y, w), cross(w, x), cross(x, y)];
  return [x, y, w].reduce((sum, row, k) => plus(sum, terms[k], -row[3] / dot(x, terms[0])), [0, 0, 0]);
}

/**
 * Whether the camera has a place of its own, and is not fitted to the model.
 * @param {Flags} flags
 * @param {Shown} shown
 */
function isPlaced(flags, shown) {
  const viewpoint = VIEWPOINTS.find((it) => flags.has(it));
  return viewpoint ? viewpoint === "camera" || viewpoint === "eye" : shown.cameras.length > 0;
}

/**
 * @param {Flags} flags
 * @param {Shown} shown
 */
export function isIndoors(flags, shown) {
  const [eye, { bounds }] = [eyeOf(shown), shown];
  return Boolean(bounds && isPlaced(flags, shown) && eye?.every((it, k) => bounds[0][k] < it && it < bounds[1][k]));
}

/**
 * A camera of the file gives the page its shape, which has to outlast it.
 * @param {View} view
 */
function leaveViewpoint({ flags, shown, page }) {
  const isUsual = Math.abs(page.naturalWidth * 0.75 - page.naturalHeight) < 1;
  if (!shown.hasSize && !isUsual) flags.set("size", `${page.naturalWidth}x${page.naturalHeight}`);
  flags.drop(...VIEWPOINTS);
}

/**
 * Puts a camera in perspective into `--eye`, `--target` and `--fov`, so that it can be moved on
 * from there.
 * @param {View} view
 */
function takeOver(view) {
  const { flags, shown, page } = view;
  const eye = eyeOf(shown);
  if (!eye || !shown.camera || (flags.has("eye") && flags.numbers("target"))) return;
  const [x, y, , w] = shown.camera;
  // An upright camera faces the horizon. What it is aimed at lies in the middle of the picture.
  const [right, up] = flags.numbers("shift") ?? [0, 0];
  const aim = [shown.viewMiddle[0] + right * page.naturalWidth, shown.viewMiddle[1] - up * page.naturalHeight];
  const ray = cross(plus(x, w, -aim[0]), plus(y, w, -aim[1]));
  const facing = scaled(w, 1 / length(w));
  const ahead = flags.has("upright") ? scaled(ray, Math.sign(dot(ray, w)) / length(ray)) : facing;
  const { middle, size } = extent(shown);
  const distance = Math.max(dot(plus(middle, eye, -1), ahead), size / 4);
  if (!flags.has("eye")) {
    const enlarged = (flags.numbers("zoom")?.[0] ?? 1) * dot(ahead, facing);
    const focal = length(cross(y, facing)) / length(w) / enlarged;
    leaveViewpoint(view);
    flags.setNumbers("eye", eye, placesFor(distance));
    flags.setNumbers("fov", [(2 * Math.atan(shown.viewHeight / 2 / focal)) / DEGREE], 1);
  }
  flags.setNumbers("target", plus(eye, ahead, distance), placesFor(distance));
}

/**
 * @param {Flags} flags
 * @param {number[]} from a bearing
 * @param {number[]} by
 * @param {number} steepest
 */
function turned(flags, [azimuth, elevation], [right, up], steepest) {
  const most = flags.has("upright") ? STEEPEST_UPRIGHT : steepest;
  return [wrapped(azimuth + right), clamp(elevation + up, -most, most)];
}

/**
 * Swings one end of the line of sight about the other, if the flags have both.
 * @param {View} view
 * @param {string[]} ends the flags of the one that moves and of the one that stays
 * @param {number[]} by
 */
function swing({ flags, shown }, ends, by) {
  const [end, pivot] = ends.map((it) => flags.numbers(it));
  if (!end || !pivot) return false;
  const arm = plus(end, pivot, -1);
  const moved = plus(pivot, direction(turned(flags, bearing(arm, shown), by, 89), shown), length(arm));
  flags.setNumbers(ends[0], moved, placesFor(length(arm)));
  return true;
}

/**
 * Takes the camera round what it looks at, by so many degrees.
 * @param {View} view
 * @param {number} right
 * @param {number} up
 */
export function orbit(view, right, up) {
  const { flags, shown } = view;
  if (isPlaced(flags, shown)) takeOver(view);
  if (swing(view, ["eye", "target"], [right, up])) return;
  if (!flags.has("orbit")) {
    leaveViewpoint(view);
    flags.setNumbers("orbit", shown.camera ? bearing(scaled(shown.camera[2], -1), shown) : [0, 0], 1);
    flags.set("ortho", !eyeOf(shown));
  }
  flags.setNumbers("orbit", turned(flags, flags.numbers("orbit") ?? [0, 0], [right, up], 90), 1);
}

/**
 * Turns the camera where it stands, by so many degrees.
 * @param {View} view
 * @param {number} right
 * @param {number} up
 */
export function look(view, right, up) {
  takeOver(view);
  swing(view, ["target", "eye"], [-right, up]);
}

/**
 * Carries the camera, by shares of the model's size. Ahead is on the level, wherever it looks.
 * @param {View} view
 * @param {Vector} way right, up and ahead
 */
export function walk(view, [right, up, ahead]) {
  const { flags, shown } = view;
  takeOver(view);
  const [eye, target] = [flags.numbers("eye"), flags.numbers("target")];
  if (!eye || !target) return;
  const [sight, { size }] = [plus(target, eye, -1), extent(shown)];
  const [forward, upward] = [direction([bearing(sight, shown)[0], 0], shown), direction([0, 90], shown)];
  const step = plus(plus(scaled(cross(forward, upward), right), upward, up), forward, ahead);
  const places = placesFor(Math.min(length(sight), size));
  flags.setNumbers("eye", plus(eye, step, size), places);
  flags.setNumbers("target", plus(target, step, size), places);
}

/**
 * Whether the drawing is seen from too high or too low for `--upright`.
 * @param {Shown} shown
 */
export function isSteep(shown) {
  return Boolean(shown.camera && Math.abs(bearing(shown.camera[2], shown)[1]) > STEEPEST_UPRIGHT);
}

/**
 * Moves the picture by shares of the page.
 * @param {Flags} flags
 * @param {number} right
 * @param {number} up
 */
export function pan(flags, right, up) {
  const [x, y] = flags.numbers("shift") ?? [0, 0];
  const moved = [x + right, y + up].map((share) => rounded(clamp(share, -MOST_ZOOM, MOST_ZOOM), 3));
  flags.set("shift", moved.some(Boolean) && moved.join(","));
}

/**
 * Enlarges the picture about a place, in shares of the page from its middle.
 * @param {Flags} flags
 * @param {number} factor
 * @param {number[]} about
 */
export function zoom(flags, factor, [right, up]) {
  const before = flags.numbers("zoom")?.[0] ?? 1;
  const after = clamp(Number((before * factor).toPrecision(4)), 1 / MOST_ZOOM, MOST_ZOOM);
  const [x, y] = flags.numbers("shift") ?? [0, 0];
  // A true scale leaves nothing to zoom.
  flags.drop("scale");
  flags.set("zoom", after !== 1 && String(after));
  pan(flags, (x - right) * (after / before - 1), (y - up) * (after / before - 1));
}
