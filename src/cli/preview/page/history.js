// The steps that Undo and Redo go through.

const MOST_STEPS = 500;

/** @template State */
export class History {
  #steps;
  #at = 0;
  /** @type {string | undefined} The gesture that made the last step, while it may go on. */
  #gesture;

  /** @param {State} first */
  constructor(first) {
    this.#steps = [JSON.stringify(first)];
  }

  /**
   * All the changes of one gesture are one step.
   * @param {State} state
   * @param {string} [gesture]
   */
  record(state, gesture) {
    const step = JSON.stringify(state);
    if (step === this.#steps[this.#at]) return;
    const goesOn = gesture !== undefined && gesture === this.#gesture;
    this.#steps = [...this.#steps.slice(0, this.#at + (goesOn ? 0 : 1)), step].slice(-MOST_STEPS);
    this.#at = this.#steps.length - 1;
    this.#gesture = gesture;
  }

  endGesture() {
    this.#gesture = undefined;
  }

  /** @param {-1 | 1} way */
  can(way) {
    return this.#at + way in this.#steps;
  }

  /**
   * @param {-1 | 1} way
   * @returns {State}
   */
  go(way) {
    this.endGesture();
    if (this.can(way)) this.#at += way;
    return JSON.parse(this.#steps[this.#at]);
  }
}
