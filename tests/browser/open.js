// What each test starts with: a preview of its own, open in the browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { after } from "node:test";

import { ROOT, program, settled, startBrowser, startPreview } from "./support.js";

export const MODEL = `it's a "model" <img src=x> $HOME.glb`;
const lineart = program("debug");
const browser = await startBrowser();
after(() => browser.close());

/** @type {(color: string) => string} */
export const style = (color) => `base = "technical"\n[lines]\ncolor = "${color}"\n`;

/**
 * A folder with a fixture as `MODEL` and a style, and the page of its preview.
 * @param {import("node:test").TestContext} t
 * @param {string | Record<string, string | Buffer>} fixture its name, or the files to write
 * @param {string[]} flags
 */
export async function open(t, fixture, flags = []) {
  const folder = await mkdtemp(join(tmpdir(), "lineart-"));
  const files = typeof fixture === "string" ? { [MODEL]: await readFile(join(ROOT, "fixtures", fixture)) } : fixture;
  for (const [name, bytes] of Object.entries(files)) await writeFile(join(folder, name), bytes);
  await writeFile(join(folder, "my style.toml"), style("#aa0000"));
  let { server, address } = await startPreview(lineart, [MODEL, ...flags], folder);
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
  /** @type {(name: string) => Promise<number[]>} The numbers of a flag in the command. */
  const numbers = async (name) => {
    const [line, flag] = [await command(), new RegExp(`--${name} (\\S+)`)];
    assert.match(line, flag);
    return (line.match(flag)?.[1] ?? "").split(",").map(Number);
  };
  /** What the command draws, as JSON. */
  const data = async () => JSON.parse(String(await run((await command()).replace(/ -o .*/, " -o a.json"), "a.json")));
  const save = async () => {
    const [download] = await Promise.all([page.waitForEvent("download"), page.locator("#save").click()]);
    return readFile(await download.path());
  };
  /** @type {(id: string, text: string) => Promise<void>} */
  const type = async (id, text) => {
    await page.locator(id).fill(text);
    await page.locator(id).press("Enter");
  };
  /** @type {(flags: string[]) => Promise<string>} Runs it again on its port, and gives the new address. */
  const restart = async (flags) => {
    server.kill();
    await once(server, "exit");
    ({ server, address } = await startPreview(lineart, [MODEL, ...flags, "--port", new URL(address).port], folder));
    return address;
  };
  await settled(page);
  return { folder, server, page, command, drawing, redrawn, run, agrees, drag, numbers, data, save, type, restart };
}

/**
 * A fixture as `MODEL` in JSON, with its buffer beside it as `data.bin`.
 * @param {string} fixture
 * @param {{ node: object, [key: string]: object }} [added] a node for its scene, and what that refers to
 */
export async function unpacked(fixture, added) {
  const bytes = await readFile(join(ROOT, "fixtures", fixture));
  const end = 20 + bytes.readUInt32LE(12);
  const gltf = JSON.parse(String(bytes.subarray(20, end)));
  gltf.buffers[0].uri = "data.bin";
  if (added) {
    const { node, ...rest } = added;
    Object.assign(gltf, rest).scenes[0].nodes.push(gltf.nodes.push(node) - 1);
  }
  return { [MODEL]: JSON.stringify(gltf), "data.bin": bytes.subarray(end + 8) };
}
