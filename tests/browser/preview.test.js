// The preview in a real browser. `npm test` runs it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { copyFile, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { after, test } from "node:test";

import { ROOT, program, settled, startBrowser, startPreview } from "./support.js";

const MODEL = `it's a "model" <img src=x> $HOME.glb`;
const lineart = program("debug");
const browser = await startBrowser();
after(() => browser.close());

/** @type {(color: string) => string} */
const style = (color) => `base = "technical"\n[lines]\ncolor = "${color}"\n`;

/**
 * A folder with a fixture as `MODEL` and a style, and the page of its preview.
 * @param {import("node:test").TestContext} t
 * @param {string} fixture
 * @param {string[]} flags
 */
async function open(t, fixture, flags = []) {
  const folder = await mkdtemp(join(tmpdir(), "lineart-"));
  await copyFile(join(ROOT, "fixtures", fixture), join(folder, MODEL));
  await writeFile(join(folder, "my style.toml"), style("#aa0000"));
  const { server, address } = await startPreview(lineart, [MODEL, ...flags], folder);
  const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
  const page = await context.newPage();
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (it) => new URL(it.url()).origin === new URL(address).origin || faults.push(it.url()));
  t.after(async () => {
    await context.close();
    server.kill();
    await rm(folder, { recursive: true });
    assert.deepEqual(faults, []);
  });
  await page.goto(address);

  const command = async () => (await settled(page), page.locator("#command").innerText());
  const drawing = async () => {
    await settled(page);
    return page.locator("#drawing").evaluate(async (it) => (await fetch(it.getAttribute("src") ?? "")).text());
  };
  /** @type {(act: () => Promise<unknown>) => Promise<string>} The drawing that something leads to. */
  const redrawn = async (act) => {
    await settled(page);
    const before = await page.locator("#drawing").getAttribute("src");
    await act();
    await page.locator(`#drawing:not([src="${before}"])`).waitFor();
    return drawing();
  };
  /** @type {(line: string, name: string) => Promise<Buffer>} What a command writes to that file. */
  const run = (line, name) => {
    const env = { ...process.env, PATH: dirname(lineart) + delimiter + process.env.PATH };
    execFileSync("sh", ["-c", line], { cwd: folder, env, stdio: "pipe" });
    return readFile(join(folder, name));
  };
  /** Holds the picture on the page against what its command draws. */
  const agrees = async () =>
    assert.ok((await drawing()) === String(await run(await command(), MODEL.replace("glb", "svg"))));
  /** @type {(right: number, down: number) => Promise<void>} */
  const drag = async (right, down) => {
    await page.mouse.move(400, 300);
    await page.mouse.down();
    await page.mouse.move(400 + right, 300 + down, { steps: 8 });
    await page.mouse.up();
  };
  await settled(page);
  return { folder, server, page, command, drawing, redrawn, run, agrees, drag };
}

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
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Save").click()]);
    await page.locator("#copy").click();
    const copied = await page.evaluate(() => navigator.clipboard.readText());
    const made = await it.run(copied, MODEL.replace("glb", format));
    assert.ok(made.equals(await readFile(await download.path())), format);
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
