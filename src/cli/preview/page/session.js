// Keeps the drawing in step with the flags.

import { eyeOf, isIndoors } from "./camera.js";
import { Flags } from "./flags.js";
import { History } from "./history.js";
import * as server from "./server.js";

/** @import { Flag } from "./flags.js" */

/** @typedef {{ flags: Flag[], format: string, walks?: boolean }} State */

/** In milliseconds: while things move, a drawing that takes longer gives way to drafts. */
const SLOW = 70;
/** Things have stopped moving once nothing has changed for this long. */
const PAUSE = 300;
/** About a pixel of the screen, whatever the size of the page. */
const HAIRLINE = ' stroke-width="0.1%"';
const RETRY = 1000;
const GONE = "The preview has stopped. Run lineart preview again, and open the address that it prints.";

/** @type {(milliseconds: number) => Promise<void>} */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @type {(error: unknown) => string} */
const reason = (error) => (error instanceof server.Refusal ? error.message : GONE);

/** It fires `update` whenever there is something new to show. */
export class Session extends EventTarget {
  /** @type {server.Shown | undefined} The last good drawing. */
  shown;
  /** @type {boolean | undefined} Left open until the user chooses, or first moves. */
  walks;
  isPlaying = false;
  isDrawing = false;
  #key;
  #error = "";
  #saveError = "";
  #isGone = false;
  #isOutdated = false;
  #isMoving = false;
  #isDraft = false;
  #isSlow = false;
  #pause = 0;
  #caughtUp = Promise.resolve();

  /**
   * @param {server.Setup} setup
   * @param {HTMLImageElement} page
   */
  constructor(setup, page) {
    super();
    this.page = page;
    this.#key = `lineart ${setup.identity}`;
    // A tab has its own settings. A new one, as after a restart, takes the last on this port.
    /** @type {Partial<State>} */
    const kept = JSON.parse(sessionStorage.getItem(this.#key) ?? localStorage.getItem(this.#key) ?? "{}");
    this.flags = new Flags(kept.flags ?? setup.flags);
    this.walks = kept.walks;
    this.format = kept.format ?? setup.format;
    this.history = new History(this.#state);
  }

  /** @returns {State} */
  get #state() {
    return { flags: this.flags.list, format: this.format, walks: this.walks };
  }

  /** What the camera's moves work on, once there is a drawing. */
  get view() {
    return this.shown && { flags: this.flags, shown: this.shown, page: this.page };
  }

  get isWalking() {
    return Boolean(this.shown && eyeOf(this.shown) && (this.walks ?? isIndoors(this.flags, this.shown)));
  }

  get problem() {
    return this.#isGone ? GONE : this.#error || this.#saveError;
  }

  /** The last good drawing, unless the settings or the files have since gone wrong. */
  get current() {
    return this.#error ? undefined : this.shown;
  }

  /** @param {string} [gesture] if more such changes are likely to follow */
  changed(gesture) {
    // Its frames would come between the moves of a drag, and make a step of each.
    if (gesture !== "play") this.history.record(this.#state, gesture);
    clearTimeout(this.#pause);
    this.#isMoving = gesture !== undefined;
    if (this.#isMoving) this.#pause = window.setTimeout(() => this.rest(), PAUSE);
    this.#isOutdated = true;
    this.#saveError = "";
    this.#catchUp();
    this.update();
  }

  /** @param {State} state */
  restore({ flags, format, walks }) {
    this.flags = new Flags(flags);
    this.format = format;
    this.walks = walks;
    this.isPlaying = false;
    this.changed();
  }

  /** Replaces a draft with the real drawing. */
  rest() {
    this.#isMoving = false;
    this.#catchUp();
  }

  endGesture() {
    this.history.endGesture();
    this.rest();
  }

  /** Stops all movement, and waits until the drawing and its command are those of the flags. */
  async settle() {
    this.isPlaying = false;
    this.history.record(this.#state);
    this.endGesture();
    this.update();
    await this.#caughtUp;
  }

  get #isBehind() {
    return this.#isOutdated || (this.#isDraft && !this.#isMoving);
  }

  /** One order is out at a time, so all the changes made meanwhile become one. */
  #catchUp() {
    if (this.isDrawing || !this.#isBehind) return;
    this.isDrawing = true;
    this.#caughtUp = (async () => {
      while (this.isDrawing) {
        this.#isOutdated = false;
        this.#isDraft = this.#isMoving && this.#isSlow;
        this.#error = await this.#draw(this.#isDraft).then(() => "", reason);
        this.isDrawing = this.#isBehind;
        this.update();
      }
    })();
    this.update();
  }

  /** @param {boolean} isDraft */
  async #draw(isDraft) {
    const [start, { page, format }] = [performance.now(), this];
    const shown = await server.draw(this.flags.list, format, isDraft);
    // As in a CAD program: at its true width, a line of a house would not be seen.
    const svg = format === "dxf" ? shown.svg.replaceAll(/ stroke-width="[^"]*"/g, HAIRLINE) : shown.svg;
    // As an image, nothing in a drawing can act on the page.
    const [old, next] = [page.src, URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }))];
    page.src = next;
    await page.decode().catch(() => {
      throw new server.Refusal("The browser cannot show this drawing. It may be too large.");
    });
    URL.revokeObjectURL(old);
    page.style.setProperty("--aspect", String(page.naturalWidth / page.naturalHeight));
    page.alt = isDraft ? "A draft of the drawing" : "The drawing";
    if (!isDraft) this.#isSlow = performance.now() - start > SLOW;
    // A draft's notes and layers would come and go as it moves.
    const { notes, closingLayers } = (isDraft && this.shown) || shown;
    this.shown = { ...shown, notes, closingLayers };
  }

  update() {
    const kept = JSON.stringify(this.#state);
    for (const storage of [sessionStorage, localStorage]) storage.setItem(this.#key, kept);
    this.dispatchEvent(new Event("update"));
  }

  async save() {
    await this.settle();
    const file = this.current?.file;
    if (!file) return;
    try {
      const href = URL.createObjectURL(await server.file(this.flags.list, this.format));
      Object.assign(document.createElement("a"), { href, download: file.name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      this.#saveError = "";
    } catch (error) {
      this.#saveError = reason(error);
    }
    this.update();
  }

  /**
   * Redraws at each save, for as long as the page is open.
   * @param {server.News} known
   */
  async follow(known) {
    for (;;) {
      const wasGone = this.#isGone;
      const news = await server.news(wasGone ? undefined : known.saves).catch(() => undefined);
      this.#isGone = !news;
      if (!news) {
        this.update();
        await sleep(RETRY);
      } else if (wasGone || news.saves !== known.saves) {
        known = news;
        this.changed();
      }
    }
  }
}
