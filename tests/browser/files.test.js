// Saving a drawing, and following the model's files and the server.

import assert from "node:assert/strict";
import { copyFile, mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";

import { MODEL, open, unpacked } from "./open.js";
import { ROOT } from "./support.js";

const SVG = MODEL.replace("glb", "svg");

test("a sheet with no title is saved as its command draws it", async (t) => {
  const { save, run, command } = await open(t, "cube.glb", ["--style", "drafting", "--views", "front,top"]);
  assert.ok((await save()).equals(await run(await command(), SVG)));
});

test("Save waits for a redraw that is under way", async (t) => {
  const { page, save, run, command } = await open(t, "cube.glb");
  const clicked = page.evaluate(() => new Promise((done) => addEventListener("click", () => done(0))));
  await page.route("**/draw", (route) => clicked.then(() => route.continue()));
  await page.getByLabel("Style").selectOption("sketch");
  const saved = await save();
  assert.match(await command(), /--style sketch/);
  assert.ok(saved.equals(await run(await command(), SVG)));
});

test("while there is an error, it stays in view and nothing is saved", async (t) => {
  const { page, folder, save } = await open(t, "cube.glb", ["--view", "top", "--ground", "--layers", "contour"]);
  let downloads = 0;
  page.on("download", () => downloads++);
  /** @param {string} cause */
  async function isRefused(cause) {
    await page.getByRole("alert").filter({ hasText: cause }).waitFor();
    assert.ok((await page.locator("#save").isDisabled()) && (await page.locator("#copy").isDisabled()));
    assert.equal(await page.locator("#notes").textContent(), "");
  }
  // Save is pressed before the error is known.
  const clicked = page.evaluate(() => new Promise((done) => addEventListener("click", () => done(0))));
  await page.route("**/draw", (route) => clicked.then(() => route.continue()));
  await page.getByLabel("Scale").selectOption("1:1");
  await page.locator("#save").click();
  await isRefused("Scale needs");
  await page.getByLabel("Scale").selectOption("");
  await save();
  assert.equal(downloads, 1);

  await writeFile(join(folder, MODEL), "glTF");
  await isRefused("truncated");
});

test("a DXF is shown as it is saved, at its scale with no paper", async (t) => {
  const { page, type, save, run, command } = await open(t, "panel.stl", ["--view", "top"]);
  await type("#kerf", "0.2");
  await page.getByText("fitted to the page").waitFor();
  await page.getByLabel("Format").selectOption("dxf");
  await page.getByText("fitted to the page").waitFor({ state: "hidden" });
  await page.getByLabel("Scale").selectOption("1:2");
  assert.match(await command(), /--scale 1:2 -o .*dxf/);
  assert.ok((await save()).equals(await run(await command(), MODEL.replace("glb", "dxf"))));
});

test("the format is a setting: it can be given at the start, undone and reset", async (t) => {
  const { page, command } = await open(t, "panel.stl", ["--view", "top", "--scale", "1:1", "--format", "dxf"]);
  const first = await command();
  assert.match(first, /--scale 1:1 -o .*dxf/);
  for (const button of ["Undo", "Reset"]) {
    await page.getByLabel("Format").selectOption("pdf");
    await page.getByRole("alert").waitFor();
    await page.getByText(button).click();
    await page.getByRole("alert").waitFor({ state: "hidden" });
    assert.equal(await command(), first);
  }
  await page.locator("#stage").press("+");
  await page.getByRole("alert").filter({ hasText: "press 0" }).waitFor();
});

test("the DXF of a house can be seen, and is at true size after a drag from its camera", async (t) => {
  const { page, drag, command } = await open(t, "lighthouse.glb", ["--style", "drafting", "--without", "frame"]);
  await drag(10, 0);
  assert.match(await command(), /--size/);
  await page.locator("#view").selectOption("view front");
  await page.getByLabel("Format").selectOption("dxf");
  assert.doesNotMatch(await command(), /--size/);
  const inked = await page.locator("#drawing").evaluate((/** @type {HTMLImageElement} */ image) => {
    const canvas = new OffscreenCanvas(800, 600).getContext("2d");
    canvas?.drawImage(image, 0, 0, 800, 600);
    return canvas?.getImageData(0, 0, 800, 600).data.filter((it, k) => k % 4 === 3 && it > 100).length ?? 0;
  });
  assert.ok(inked > 2000, String(inked));
});

test("the model is followed when its folder is replaced, each time", async (t) => {
  const { page, folder, agrees } = await open(t, "cube.glb");
  for (const fixture of ["panel.stl", "cottage.glb"]) {
    await rm(folder, { recursive: true });
    await page.getByRole("alert").waitFor();
    await mkdir(folder);
    await copyFile(join(ROOT, "fixtures", fixture), join(folder, MODEL));
    await page.getByRole("alert").waitFor({ state: "hidden" });
    await agrees();
  }
});

test("a file that was missing is drawn when it comes, in a new folder and in another case", async (t) => {
  const { page, folder, agrees } = await open(t, "cube.glb");
  const files = await unpacked("cottage.glb");
  await writeFile(join(folder, MODEL), String(files[MODEL]).replace("data.bin", "new/data.bin"));
  await page.getByRole("alert").filter({ hasText: "data.bin" }).waitFor();
  await mkdir(join(folder, "new"));
  await writeFile(join(folder, "new/Data.bin"), files["data.bin"]);
  await page.getByRole("alert").waitFor({ state: "hidden" });
  await agrees();
});

test("a restart on the same port keeps the view, unless the flags are others", async (t) => {
  const { page, drag, command, restart } = await open(t, "cube.glb");
  await drag(40, 24);
  const moved = await command();
  await page.goto(await restart([]));
  assert.equal(await command(), moved);
  // A new tab starts with none of this.
  await page.evaluate(() => sessionStorage.clear());
  await page.reload();
  assert.equal(await command(), moved);
  await page.goto(await restart(["--view", "top"]));
  assert.match(await command(), /glb' --view top -o/);
});
