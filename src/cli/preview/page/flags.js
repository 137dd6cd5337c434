// The page's whole state is a list of the flags of `lineart render`.

/** @typedef {[name: string, value: string | null]} Flag */

export class Flags {
  /** @param {Flag[]} list */
  constructor(list) {
    this.list = [...list];
  }

  /** @param {string} name */
  has(name) {
    return this.list.some(([known]) => known === name);
  }

  /** @param {string} name */
  get(name) {
    return this.list.findLast(([known]) => known === name)?.[1] ?? undefined;
  }

  /**
   * The items of a list with commas, however often its flag is given.
   * @param {string} name
   */
  items(name) {
    const values = this.list.flatMap(([known, value]) => (known === name && value ? value.split(",") : []));
    return values.map((item) => item.trim().toLowerCase());
  }

  /**
   * Nothing unless the flag's value is numbers.
   * @param {string} name
   */
  numbers(name) {
    const numbers = this.get(name)?.replaceAll("−", "-").split(",").map(Number);
    return numbers?.every(Number.isFinite) ? numbers : undefined;
  }

  /**
   * Changes a flag where it stands. `true` gives it without a value, and `false` or "" drops it.
   * @param {string} name
   * @param {string | boolean} value
   */
  set(name, value) {
    if (!value) return this.drop(name);
    const index = this.list.findLastIndex(([known]) => known === name);
    this.list[index < 0 ? this.list.length : index] = [name, value === true ? null : value];
  }

  /**
   * @param {string} name
   * @param {number[]} numbers
   * @param {number} places after the point, at most
   */
  setNumbers(name, numbers, places) {
    this.set(name, numbers.map((number) => rounded(number, places)).join(","));
  }

  /** @param {string[]} names */
  drop(...names) {
    this.list = this.list.filter(([known]) => !names.includes(known));
  }
}

/**
 * @param {number} number
 * @param {number} places
 */
export function rounded(number, places) {
  return Number(number.toFixed(clamp(places, 0, 20)));
}

/**
 * The places after the point that give a length four figures.
 * @param {number} length
 */
export function placesFor(length) {
  return 3 - Math.floor(Math.log10(length));
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}
