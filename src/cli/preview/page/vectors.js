// Points and directions, in the file's own axes.

/** @import { Shown } from "./server.js" */

/** @typedef {number[]} Vector */

export const DEGREE = Math.PI / 180;

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(a: Vector, b: Vector, times: number) => Vector} */
export const plus = (a, b, times) => [0, 1, 2].map((k) => a[k] + b[k] * times);
/** @type {(a: Vector, times: number) => Vector} */
export const scaled = (a, times) => plus([0, 0, 0], a, times);
/** @type {(a: Vector) => number} */
export const length = (a) => Math.sqrt(dot(a, a));
/** @type {(degrees: number) => number} */
export const wrapped = (degrees) => degrees - 360 * Math.round(degrees / 360);

/**
 * The middle of the model, and the length of its diagonal.
 * @param {Shown} shown
 */
export function extent({ bounds }) {
  const [least, greatest] = bounds ?? Array(2).fill([0, 0, 0]);
  const diagonal = plus(greatest, least, -1);
  return { middle: plus(least, diagonal, 0.5), size: length(diagonal) || 1 };
}

/**
 * The azimuth and elevation of a direction in the file's own axes.
 * @param {Vector} direction
 * @param {Shown} shown
 */
export function bearing([x, y, z], { upAxis }) {
  const [up, front] = upAxis === "z" ? [z, -y] : [y, z];
  const run = Math.hypot(x, front);
  return [run > 1e-9 * Math.abs(up) ? Math.atan2(x, front) / DEGREE : 0, Math.atan2(up, run) / DEGREE];
}

/**
 * @param {number[]} bearing
 * @param {Shown} shown
 */
export function direction([azimuth, elevation], { upAxis }) {
  const [run, up] = [Math.cos(elevation * DEGREE), Math.sin(elevation * DEGREE)];
  const [x, front] = [run * Math.sin(azimuth * DEGREE), run * Math.cos(azimuth * DEGREE)];
  return upAxis === "z" ? [x, -front, up] : [x, up, front];
}
