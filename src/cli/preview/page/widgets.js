// The kinds of control. Each reads its value from the session, and writes it back.

import { element, offer } from "./dom.js";

/** @import { Session } from "./session.js" */

/** @typedef {[value: string, label: string]} Choice */

/** @param {Session} session */
export function widgets(session) {
  /** @type {(refresh: () => unknown) => void} */
  const follow = (refresh) => session.addEventListener("update", refresh);

  /**
   * @param {string} id
   * @param {() => [choices: Choice[], value: string, label?: string]} read
   * @param {(value: string) => void} write
   */
  function list(id, read, write) {
    const select = element(id, HTMLSelectElement);
    follow(() => offer(select, ...read()));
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
    follow(() => (box.checked = read()));
    box.addEventListener("change", () => {
      write(box.checked);
      session.changed();
    });
  }

  /**
   * @param {HTMLInputElement} input
   * @param {() => string} read
   * @param {(text: string) => void} write
   */
  function field(input, read, write) {
    /** @type {string | undefined} */
    let last;
    // Only a new value is put in, so that a redraw does not wipe what is being typed.
    follow(() => read() !== last && (input.value = last = read()));
    input.addEventListener("change", () => {
      write(input.value);
      last = undefined;
      session.changed();
    });
  }

  /**
   * A slider, with a field for its number. `read` may set the slider's range, and gives nothing if it is idle.
   * @param {string} id
   * @param {(slider: HTMLInputElement) => number | undefined} read
   * @param {(value: number) => void} write
   */
  function slide(id, read, write) {
    const [slider, number] = [element(id, HTMLInputElement), document.createElement("input")];
    const name = slider.ariaLabel ?? slider.parentElement?.textContent.trim();
    Object.assign(number, { id: `${id}-number`, type: "number", step: "any", ariaLabel: `${name}, as a number` });
    slider.after(number);
    follow(() => {
      const value = read(slider);
      slider.valueAsNumber = value ?? 0;
      number.disabled = value === undefined;
    });
    slider.addEventListener("input", () => {
      write(slider.valueAsNumber);
      session.changed(id);
    });
    slider.addEventListener("change", () => session.history.endGesture());
    // A flag may go further than its slider, and the program says where it ends.
    field(
      number,
      () => String(read(slider) ?? ""),
      (text) => text && write(Number(text)),
    );
  }

  return { follow, list, check, field, slide };
}
