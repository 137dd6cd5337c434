// The controls, and what the page says.

import assert from "node:assert/strict";
import { test } from "node:test";

import { worded } from "../../src/cli/preview/page/wording.js";
import { open, unpacked } from "./open.js";
import { settled } from "./support.js";

test("with enclosed lines, each layer that is drawn is ticked, and goes when it is unticked", async (t) => {
  const { page, drawing, agrees } = await open(t, "still-life.glb");
  await page.getByLabel("Lines").selectOption("enclosed");
  await page.getByText("Layers").click();
  for (const layer of ["contour", "shadow"]) {
    const [box, group] = [page.getByLabel(layer, { exact: true }), `id="${layer}"`];
    assert.ok((await drawing()).includes(group) && (await box.isChecked()), layer);
    await box.uncheck();
    assert.ok(!(await drawing()).includes(group), layer);
    await agrees();
    await box.check();
    assert.ok((await drawing()).includes(group), layer);
  }
});

test("the sun's sliders start at the file's sun, or at a lamp", async (t) => {
  const files = await unpacked("cottage.glb", {
    extensions: { KHR_lights_punctual: { lights: [{ type: "directional" }] } },
    node: { rotation: [-0.183, 0.683, 0.183, 0.683], extensions: { KHR_lights_punctual: { light: 0 } } },
  });
  const { page, numbers, restart } = await open(t, files);
  await page.locator("#azimuth").press("ArrowRight");
  assert.deepEqual(await numbers("sun"), [91, 30]);
  await page.goto(await restart(["--lamp", "-0.5,7.3,3.1"]));
  await settled(page);
  await page.locator("#azimuth").press("ArrowRight");
  assert.deepEqual(await numbers("sun"), [-89, 45]);
});

test("the section's slider crosses the exploded model", async (t) => {
  const { page, command } = await open(t, "bearing.glb", ["--section", "y"]);
  const top = async () => {
    await settled(page);
    await page.locator("#cut").press("End");
    return Number((await command()).match(/--section y=(\S+)/)?.[1]);
  };
  const closed = await top();
  await page.locator("#explode").press("End");
  assert.ok((await top()) > 1.5 * closed);
  assert.ok(await page.locator("#problem").isHidden());
});

test("a slider shows its number and takes one", async (t) => {
  const { page, type, numbers } = await open(t, "cube.glb", ["--sun", "10,20", "--section", "x"]);
  await page.locator("#azimuth").press("ArrowRight");
  assert.equal(await page.locator("#azimuth-number").inputValue(), "11");
  await type("#elevation-number", "33.5");
  assert.deepEqual(await numbers("sun"), [11, 33.5]);
  await type("#elevation-number", "400");
  assert.deepEqual(await numbers("sun"), [11, 90]);
  assert.equal(await page.locator("#elevation-number").inputValue(), "90");
  await type("#azimuth-number", "270");
  assert.deepEqual(await numbers("sun"), [-90, 90]);
  await type("#cut-number", "0.1234");
  await page.getByText("--section x=0.1234 ").waitFor();
  await type("#explode-number", "3");
  assert.deepEqual(await numbers("explode"), [3]);
});

test("Play goes round the animation until it is paused", async (t) => {
  const { page, agrees, numbers } = await open(t, "orrery.glb", ["--time", "1.5"]);
  await page.getByRole("button", { name: "Play" }).click();
  await page.getByText(/--time 0\.\d/).waitFor();
  await page.getByRole("button", { name: "Pause" }).click();
  await agrees();
  assert.equal(Number(await page.locator("#time-number").inputValue()), (await numbers("time"))[0]);
  await page.getByText("Undo").click();
  assert.deepEqual(await numbers("time"), [1.5]);
});

test("a time can be typed during Play", async (t) => {
  const { page, numbers } = await open(t, "orrery.glb");
  await page.getByRole("button", { name: "Play" }).click();
  await page.locator("#time-number").click({ clickCount: 3 });
  await page.keyboard.type("0.125\n", { delay: 40 });
  assert.deepEqual(await numbers("time"), [0.125]);
});

test("a number that is at fault can be mended after a reload", async (t) => {
  const { page, type, agrees } = await open(t, "cube.glb", ["--section", "x"]);
  await type("#cut-number", "500");
  await page.getByRole("alert").waitFor();
  await page.reload();
  await page.getByRole("alert").waitFor();
  assert.equal(await page.locator("#cut-number").inputValue(), "500");
  await type("#cut-number", "0.1");
  await agrees();
});

test("a drag during Play is one step to undo", async (t) => {
  const { page, drag, command } = await open(t, "orrery.glb", ["--orbit", "0,20"]);
  await page.getByRole("button", { name: "Play" }).click();
  await drag(80, 0);
  await page.getByText("Undo").click();
  assert.match(await command(), /--orbit 0,20 /);
  assert.ok(await page.getByText("Undo").isDisabled());
});

test("a name is left as it is, and does not break the words round it", () => {
  assert.equal(worded("a: --scale needs a page: add --size a4", "a"), "a: Scale needs a page: add Paper a4");
  assert.equal(worded('my --size.glb: no "--view" for --time', "my --size.glb"), 'my --size.glb: no "--view" for Time');
});

test("notes and errors lie under the drawing, and name the page's controls", async (t) => {
  const { page, type } = await open(t, "cube.glb", ["--ground", "--layers", "contour", "--crop"]);
  await page.setViewportSize({ width: 900, height: 400 });
  const notes = await page.locator("#notes").boundingBox();
  assert.ok(notes && notes.y + notes.height <= 400);
  const text = await page.locator("#notes").innerText();
  assert.match(text, /Ground shows nothing without the shadow layer/);
  assert.match(text, /Crop does nothing without Scale/);
  await page.getByLabel("Scale").selectOption("1:1");
  await settled(page);
  assert.match(await page.getByRole("alert").innerText(), /^Scale needs [^-]*$/);
  await type("#kerf", "a --size");
  await page
    .getByRole("alert")
    .filter({ hasText: /a --size.* for Kerf/ })
    .waitFor();
});

test("exposure, facets, sizes, kerf, title and a detail reach the command", async (t) => {
  const { page, type, command, drawing, numbers, agrees } = await open(t, "panel.stl", ["--style", "drafting"]);
  await page.locator("#view").selectOption("view top");
  await page.getByLabel("Paper").selectOption("a3-landscape");
  await type("#exposure-number", "-1.5");
  await page.getByLabel("Faceted").check();
  await page.getByLabel("Sizes").check();
  await type("#kerf", "0.2");
  await type("#title", "Jo’s <b>");
  assert.match(await command(), /--exposure -1\.5 --faceted --with dimension --kerf 0\.2mm --title 'Jo’s <b>' /);
  assert.match(await drawing(), /id="dimension"/);
  await page.locator("#detail").check();
  await type("#detail-radius-number", "0.05");
  assert.equal((await numbers("detail"))[3], 0.05);
  await type("#detail-radius-number", "12");
  assert.equal((await numbers("detail"))[3], 12);
  assert.match(await drawing(), /id="cutting-plane"/);
  await agrees();
});
