// Moves the camera and the sun, by changing their flags.

import { clamp, placesFor, rounded } from "./flags.js";

/** @import { Flags } from "./flags.js" */
/** @import { Shown } from "./server.js" */

/** @typedef {number[]} Vector */

/** No two of these can be given together. */
export const VIEWPOINTS = ["camera", "view", "views", "orbit", "eye"];

const DEGREE = Math.PI / 180;
/** The limits of `--zoom`, `--shift` and `--upright`. */
const MOST_ZOOM = 1000;
const STEEPEST_UPRIGHT = 60;

/** @type {(a: Vector, b: Vector) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Vector, b: Vector) => Vector} */
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(a: Vector, b: Vector, times: number) => Vector} */
const plus = (a, b, times) => [0, 1, 2].map((k) => a[k] + b[k] * times);
/** @type {(a: Vector) => number} */
const length = (a) => Math.sqrt(dot(a, a));
/** @type {(degrees: number) => number} */
const wrapped = (degrees) => degrees - 360 * Math.round(degrees / 360);

/**
 * The azimuth and elevation of a direction in the file's own axes.
 * @param {Vector} direction
 * @param {Shown} shown
 */
function bearing([x, y, z], { upAxis }) {
  const [up, front] = upAxis === "z" ? [z, -y] : [y, z];
  const run = Math.hypot(x, front);
  return [run > 1e-9 * Math.abs(up) ? Math.atan2(x, front) / DEGREE : 0, Math.atan2(up, run) / DEGREE];
}

/**
 * @param {number[]} bearing
 * @param {Shown} shown
 */
function direction([azimuth, elevation], { upAxis }) {
  const [run, up] = [Math.cos(elevation * DEGREE), Math.sin(elevation * DEGREE)];
  const [x, front] = [run * Math.sin(azimuth * DEGREE), run * Math.cos(azimuth * DEGREE)];
  return upAxis === "z" ? [x, -front, up] : [x, up, front];
}

/**
 * Puts a camera that stands somewhere into `--eye`, `--target` and `--fov`, so that it can be moved
 * on from there.
 * @param {Flags} flags
 * @param {Shown} shown
 * @param {number[][]} matrix in perspective
 * @param {HTMLImageElement} page
 */
function takeOver(flags, shown, [x, y, , w], page) {
  // The eye is the one point at which all three rows give 0.
  const terms = [cross(y, w), cross(w, x), cross(x, y)];
  const eye = [x, y, w].reduce((sum, row, k) => plus(sum, terms[k], -row[3] / dot(x, terms[0])), [0, 0, 0]);
  const ahead = plus([0, 0, 0], w, 1 / length(w));
  const [least, greatest] = shown.bounds ?? [eye, plus(eye, ahead, 2)];
  const diagonal = plus(greatest, least, -1);
  const depth = dot(plus(plus(least, diagonal, 0.5), eye, -1), ahead);
  const distance = depth > 0 ? depth : length(diagonal) / 4;
  if (!flags.has("eye")) {
    const focal = length(cross(y, ahead)) / length(w) / (flags.numbers("zoom")?.[0] ?? 1);
    flags.drop(...VIEWPOINTS);
    flags.setNumbers("eye", eye, placesFor(distance));
    flags.setNumbers("fov", [(2 * Math.atan(page.naturalHeight / 2 / focal)) / DEGREE], 1);
    const isUsual = page.naturalWidth * 3 === page.naturalHeight * 4;
    if (!flags.has("size") && !isUsual) flags.set("size", `${page.naturalWidth}x${page.naturalHeight}`);
  }
  flags.setNumbers("target", plus(eye, ahead, distance), placesFor(distance));
}

/**
 * Takes the camera round what it looks at, by so many degrees.
 * @param {Flags} flags
 * @param {Shown} shown
 * @param {HTMLImageElement} page
 * @param {number} right
 * @param {number} up
 */
export function orbit(flags, shown, page, right, up) {
  const matrix = shown.camera;
  const isParallel = !matrix || length(matrix[3]) === 0;
  const isOfFile = flags.has("camera") || (shown.cameras.length > 0 && !VIEWPOINTS.some((it) => flags.has(it)));
  const isLoose = flags.has("eye") && !flags.numbers("target");
  if (matrix && !isParallel && (isOfFile || isLoose)) takeOver(flags, shown, matrix, page);

  /** @type {(from: number[], steepest: number) => number[]} */
  const turned = ([azimuth, elevation], steepest) => {
    const most = flags.has("upright") ? STEEPEST_UPRIGHT - 1 : steepest;
    return [wrapped(azimuth + right), clamp(elevation + up, -most, most)];
  };
  const [eye, target] = [flags.numbers("eye"), flags.numbers("target")];
  if (eye && target) {
    const back = plus(eye, target, -1);
    const moved = plus(target, direction(turned(bearing(back, shown), 89), shown), length(back));
    flags.setNumbers("eye", moved, placesFor(length(back)));
    return;
  }
  if (!flags.has("orbit")) {
    const from = matrix ? bearing(plus([0, 0, 0], matrix[2], -1), shown) : [0, 0];
    flags.drop(...VIEWPOINTS);
    flags.setNumbers("orbit", from, 1);
    flags.set("ortho", isParallel);
  }
  flags.setNumbers("orbit", turned(flags.numbers("orbit") ?? [0, 0], 90), 1);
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

/**
 * Where the sun stands: as set, else as the drawing's note on a default sun says.
 * @param {Flags} flags
 * @param {Shown | undefined} shown
 */
export function sun(flags, shown) {
  const noted = shown?.notes.join().match(/--sun (-?\d+),(-?\d+)/);
  return flags.numbers("sun") ?? noted?.slice(1).map(Number) ?? [-30, 48];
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
