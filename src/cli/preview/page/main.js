// Starts the page, and shows the session's command, notes and errors.

import { connect } from "./controls.js";
import { element, write } from "./dom.js";
import { listen } from "./gestures.js";
import * as server from "./server.js";
import { Session, sleep } from "./session.js";
import { worded } from "./wording.js";

const stage = element("stage", HTMLElement);
const command = element("command", HTMLElement);
const problem = element("problem", HTMLElement);
const [copier, saver, undo, redo, reset] = ["copy", "save", "undo", "redo", "reset"].map((id) =>
  element(id, HTMLButtonElement),
);

const [setup, news] = await Promise.all([server.setup(), server.news()]);
const session = new Session(setup, element("drawing", HTMLImageElement));

function show() {
  stage.ariaBusy = String(session.isDrawing);
  stage.classList.toggle("playing", session.isPlaying);
  undo.disabled = !session.history.can(-1);
  redo.disabled = !session.history.can(1);
  copier.disabled = saver.disabled = !session.current;
  document.body.classList.toggle("outdated", !session.current);
  write(command, session.shown?.file.command ?? "");
  write(problem, worded(session.problem, setup.name));
  problem.hidden = !session.problem;
  const notes = session.current?.notes.map((it) => worded(it, setup.name));
  write(element("notes", HTMLElement), notes?.join("\n") ?? "");
}

async function copy() {
  await session.settle();
  if (!session.current) return;
  try {
    await navigator.clipboard.writeText(command.textContent);
    copier.textContent = "Copied";
    await sleep(1200);
    copier.textContent = "Copy";
  } catch {
    // The browser did not allow it, so the user's own keys have to.
    getSelection()?.selectAllChildren(command);
  }
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const key = event.key.toLowerCase();
  // A field of text has its own undo.
  const isTyping = event.target instanceof HTMLInputElement && ["text", "number"].includes(event.target.type);
  if (isTyping || !(event.ctrlKey || event.metaKey) || !["y", "z"].includes(key)) return;
  event.preventDefault();
  (key === "y" || event.shiftKey ? redo : undo).click();
}

document.title = `${setup.name} – lineart`;
element("name", HTMLElement).textContent = setup.name;
session.addEventListener("update", show);
connect(setup, session);
listen(stage, session);
copier.addEventListener("click", () => void copy());
saver.addEventListener("click", () => void session.save());
undo.addEventListener("click", () => session.restore(session.history.go(-1)));
redo.addEventListener("click", () => session.restore(session.history.go(1)));
reset.addEventListener("click", () => session.restore({ flags: setup.flags, format: setup.format }));
addEventListener("keydown", onKey);
session.changed();
void session.follow(news);
