// The preview from end to end.

import assert from "node:assert/strict";
import { once } from "node:events";
import { copyFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";

import { MODEL, open, style } from "./open.js";
import { ROOT } from "./support.js";

test("orbit, style, layer, a broken style file, and the same bytes from the copied command", async (t) => {
  const it = await open(t, "cube.glb", ["--style", "my style.toml"]);
  const { page, folder } = it;
  assert.equal(await page.locator("h1").innerText(), MODEL);
  assert.match(await it.drawing(), /#aa0000/);

  await it.drag(40, 24);
  assert.match(await it.command(), /--orbit 19,31\.6 /);
  await page.getByLabel("Style").selectOption("sketch");
  assert.match(await it.command(), /--style sketch /);
  await it.agrees();
  await page.getByLabel("Style").selectOption("my style.toml");
  assert.match(await it.drawing(), /id="hidden"/);
  await page.getByText("Layers").click();
  await page.getByLabel("hidden", { exact: true }).uncheck();
  assert.doesNotMatch(await it.drawing(), /id="hidden"/);

  const [file, command] = [join(folder, "my style.toml"), await it.command()];
  const edited = await it.redrawn(() => writeFile(file, style("#0000bb")));
  assert.match(edited, /#0000bb/);
  await writeFile(file, style("no colour"));
  assert.match(await page.getByRole("alert").innerText(), /my style\.toml.*no colour/s);
  assert.ok((await it.drawing()) === edited);
  assert.match(await it.redrawn(() => writeFile(file, style("#00cc00"))), /#00cc00/);
  assert.ok(await page.locator("#problem").isHidden());
  await page.reload();
  assert.equal(await it.command(), command);

  for (const format of await page.locator("#format option").allInnerTexts()) {
    await page.getByLabel("Format").selectOption(format);
    const saved = await it.save();
    await page.locator("#copy").click();
    const copied = await page.evaluate(() => navigator.clipboard.readText());
    const made = await it.run(copied, MODEL.replace("glb", format));
    assert.ok(made.equals(saved), format);
  }
});

test("a saved model is drawn in the same view, and a stopped server is told of", async (t) => {
  const it = await open(t, "cube.glb", ["--view", "iso"]);
  const [model, command, cube] = [join(it.folder, MODEL), await it.command(), await it.drawing()];
  await writeFile(model, "glTF");
  assert.match(await it.page.getByRole("alert").innerText(), /<img src=x>.*truncated/);
  assert.ok((await it.drawing()) === cube);
  assert.ok((await it.redrawn(() => copyFile(join(ROOT, "fixtures/panel.stl"), model))) !== cube);
  assert.equal(await it.command(), command);
  await it.agrees();

  it.server.kill("SIGINT");
  assert.deepEqual(await once(it.server, "exit"), [0, null]);
  assert.match(await it.page.getByRole("alert").innerText(), /has stopped/);
});

test("each control works from the keyboard, in a narrow window", async (t) => {
  const { page, command, agrees } = await open(t, "orrery.glb", ["--view", "front"]);
  await page.setViewportSize({ width: 340, height: 640 });
  await page.keyboard.press("Tab");
  for (const key of ["ArrowLeft", "+", "Shift+ArrowUp", "Alt+ArrowRight"]) await page.keyboard.press(key);
  assert.match(await command(), /--orbit 5,0 --ortho --zoom 1\.25 --shift 0,0\.0\d+ --sun -?\d/);
  /** @type {[string, string, RegExp][]} */
  const presses = [
    ["#size", "ArrowDown", /--size a0 /],
    ["#lighting", "End", /--lighting split /],
    ["#ground", "Space", /--ground /],
    ["#time", "End", /--time 2 /],
    ["#section", "ArrowDown", /--section x /],
    ["#cut", "PageUp", /--section x=-?\d/],
    ["#explode", "PageUp", /--explode 0\.2 /],
    ["#view", "Home", /^(?!.*--orbit)/],
  ];
  for (const [control, key, flag] of presses) {
    await page.locator(control).press(key);
    assert.match(await command(), flag);
  }
  await agrees();
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await page.getByText("Reset").press("Enter");
  assert.match(await command(), /\.glb' --view front -o /);
});

test("a drag carries on from the file's camera, and the wheel zooms about the pointer", async (t) => {
  const { page, command, drag, run } = await open(t, "lighthouse.glb");
  /** Where the scene's origin falls, in shares of the page. */
  const origin = async () => {
    const line = (await command()).replace(/ -o .*/, " --layers contour -o a.json");
    const { camera, width, height } = JSON.parse(String(await run(line, "a.json")));
    return [camera[0][3] / camera[3][3] / width, camera[1][3] / camera[3][3] / height];
  };
  const before = await origin();
  await drag(1, 0);
  assert.match(await command(), /--eye .* --target /);
  const [x, y] = await origin();
  assert.ok(Math.hypot(x - before[0], y - before[1]) < 0.01);

  const box = await page.locator("#drawing").boundingBox();
  assert.ok(box);
  await page.mouse.move(box.x + x * box.width, box.y + y * box.height);
  await page.mouse.wheel(0, -300);
  await page.getByText(/--zoom 1\.95/).waitFor();
  const zoomed = await origin();
  assert.ok(Math.hypot(x - zoomed[0], y - zoomed[1]) < 0.005);
});
