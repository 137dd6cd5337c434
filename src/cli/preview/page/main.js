// Keeps the drawing and its command in step with the flags.

import { connect } from "./controls.js";
import { element, offer, plainly } from "./dom.js";
import { Flags } from "./flags.js";
import { listen } from "./gestures.js";
import * as server from "./server.js";

/** @import { Flag } from "./flags.js" */

/** In milliseconds: while things move, a drawing that takes longer gives way to drafts. */
const SLOW = 70;
/** Things have stopped moving once nothing has changed for this long. */
const PAUSE = 300;
const RETRY = 1000;
const GONE = "The preview has stopped. Run lineart preview again, and open the address that it prints.";

const stage = element("stage", HTMLElement);
const page = element("drawing", HTMLImageElement);
const command = element("command", HTMLElement);
const format = element("format", HTMLSelectElement);

/** @type {(milliseconds: number) => Promise<void>} */
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export class Session {
  /** @type {server.Shown | undefined} The last good drawing. */
  shown;
  /** @type {Flag[]} What that was drawn with. */
  #shownFlags = [];
  #refresh;
  /** Each run has a path of its own. */
  #key = `lineart ${location.pathname}`;
  #error = "";
  #isGone = false;
  #isDrawing = false;
  #isOutdated = false;
  #isMoving = false;
  #isDraft = false;
  #isSlow = false;
  #pause = 0;

  /** @param {server.Setup} setup */
  constructor(setup) {
    /** @type {{ flags?: Flag[], format?: string }} */
    const kept = JSON.parse(sessionStorage.getItem(this.#key) ?? "{}");
    this.flags = new Flags(kept.flags ?? setup.flags);
    offer(format, plainly(setup.formats), kept.format ?? setup.formats[0]);
    this.#refresh = connect(setup, this);
  }

  /** @param {"moving"} [how] if more changes are likely to follow */
  changed(how) {
    clearTimeout(this.#pause);
    this.#isMoving = how === "moving";
    if (this.#isMoving) this.#pause = window.setTimeout(() => this.rest(), PAUSE);
    this.#isOutdated = true;
    this.update();
    void this.#catchUp();
  }

  /** Replaces a draft with the real drawing. */
  rest() {
    this.#isMoving = false;
    void this.#catchUp();
  }

  /** One order is out at a time, so all the changes made meanwhile become one. */
  async #catchUp() {
    if (this.#isDrawing) return;
    this.#isDrawing = true;
    stage.ariaBusy = "true";
    while (this.#isOutdated || (this.#isDraft && !this.#isMoving)) {
      this.#isOutdated = false;
      this.#isDraft = this.#isMoving && this.#isSlow;
      await this.#attempt(() => this.#draw([...this.flags.list], this.#isDraft));
    }
    this.#isDrawing = false;
    stage.ariaBusy = "false";
  }

  /**
   * @param {Flag[]} flags
   * @param {boolean} isDraft
   */
  async #draw(flags, isDraft) {
    const start = performance.now();
    const shown = await server.draw(flags, isDraft);
    // As an image, nothing in a drawing can act on the page.
    const [old, next] = [page.src, URL.createObjectURL(new Blob([shown.svg], { type: "image/svg+xml" }))];
    page.src = next;
    await page.decode().catch(() => {
      throw new server.Refusal("The browser cannot show this drawing. It may be too large.");
    });
    URL.revokeObjectURL(old);
    page.style.setProperty("--aspect", String(page.naturalWidth / page.naturalHeight));
    page.alt = isDraft ? "A draft of the drawing" : "The drawing";
    if (!isDraft) this.#isSlow = performance.now() - start > SLOW;
    // A draft's notes would come and go as it moves.
    this.shown = isDraft && this.shown ? { ...shown, notes: this.shown.notes } : shown;
    this.#shownFlags = flags;
  }

  /** @param {() => Promise<void>} work */
  async #attempt(work) {
    try {
      await work();
      this.#error = "";
    } catch (error) {
      this.#error = error instanceof server.Refusal ? error.message : GONE;
    }
    this.update();
  }

  #file() {
    return this.shown?.files.find((it) => it.format === format.value);
  }

  update() {
    sessionStorage.setItem(this.#key, JSON.stringify({ flags: this.flags.list, format: format.value }));
    this.#refresh();
    write(command, this.#file()?.command ?? "");
    const problem = element("problem", HTMLElement);
    write(problem, this.#isGone ? GONE : this.#error);
    problem.hidden = !problem.textContent;
    const item = (/** @type {string} */ note) => Object.assign(document.createElement("li"), { textContent: note });
    element("notes", HTMLElement).replaceChildren(...(this.shown?.notes ?? []).map(item));
  }

  async save() {
    const file = this.#file();
    if (!file) return;
    await this.#attempt(async () => {
      const href = URL.createObjectURL(await server.file(this.#shownFlags, file.format));
      Object.assign(document.createElement("a"), { href, download: file.name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    });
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

/**
 * Leaves the same text alone, which keeps it selected and has it read aloud only once.
 * @param {HTMLElement} place
 * @param {string} text
 */
function write(place, text) {
  if (place.textContent !== text) place.textContent = text;
}

/** @param {HTMLButtonElement} button */
async function copy(button) {
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = "Copied";
    await sleep(1200);
    button.textContent = "Copy";
  } catch {
    // The browser did not allow it, so the user's own keys have to.
    getSelection()?.selectAllChildren(command);
  }
}

const [setup, news] = await Promise.all([server.setup(), server.news()]);
const session = new Session(setup);
const copier = element("copy", HTMLButtonElement);
document.title = `${setup.name} – lineart`;
element("name", HTMLElement).textContent = setup.name;
listen(stage, page, session);
format.addEventListener("change", () => session.update());
copier.addEventListener("click", () => void copy(copier));
element("save", HTMLButtonElement).addEventListener("click", () => void session.save());
element("reset", HTMLButtonElement).addEventListener("click", () => {
  session.flags = new Flags(setup.flags);
  session.changed();
});
session.changed();
void session.follow(news);
