// Times the preview against `lineart render`, and watches its memory: `npm run bench -- MODEL [DRAWINGS]`.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

import { ROOT, program, settled, startBrowser, startPreview } from "./support.js";

const MOVES = 40;

const [given = join(ROOT, "fixtures/lighthouse.glb"), count = "1000"] = process.argv.slice(2);
const [lineart, model] = [program("release"), resolve(process.env.INIT_CWD ?? ".", given)];
const flags = ["--style", "ink", "--orbit", "35,22"];
const folder = mkdtempSync(join(tmpdir(), "lineart-"));

/** @type {(times: number[]) => number} */
const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];

function timeRender() {
  const start = performance.now();
  execFileSync(lineart, ["render", model, ...flags, "-q", "-o", join(folder, "out.svg")]);
  return performance.now() - start;
}

/**
 * From each move of the pointer to the frame that has its drawing.
 * @param {import("playwright-core").Page} page
 */
async function timeDrag(page) {
  const watch = await page.evaluateHandle(() => {
    const watch = { moved: 0, shown: Promise.resolve(0) };
    addEventListener("pointermove", (event) => {
      watch.moved = event.timeStamp;
      watch.shown = new Promise((done) => {
        const painted = () => requestAnimationFrame(() => setTimeout(() => done(performance.now() - watch.moved)));
        document.getElementById("drawing")?.addEventListener("load", painted, { once: true });
      });
    });
    return watch;
  });
  await page.mouse.move(200, 300);
  await page.mouse.down();
  const times = [];
  for (let move = 1; move <= MOVES; move++) {
    await page.mouse.move(200 + 10 * move, 300);
    times.push(await watch.evaluate((it) => it.shown));
  }
  await page.mouse.up();
  await settled(page);
  return times;
}

/**
 * The server's resident memory in MB after each tenth of many finished drawings, each a new view.
 * @param {string} address
 * @param {number | undefined} pid
 */
async function watchMemory(address, pid) {
  const sizes = [];
  const total = Number(count);
  for (let drawn = 1; drawn <= total; drawn++) {
    const body = JSON.stringify({ flags: [["orbit", `${drawn * 7.3},${(drawn * 3.1) % 60}`]] });
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(`${address}draw`, { method: "POST", headers, body });
    const answer = await response.text();
    if (!response.ok) throw new Error(answer);
    if (drawn % Math.ceil(total / 10) === 0) {
      sizes.push(Math.round(Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024));
    }
  }
  return sizes;
}

const { server, address } = await startPreview(lineart, [model, ...flags], folder);
const browser = await startBrowser();
try {
  const page = await browser.newPage();
  await page.goto(address);
  await settled(page);
  const before = Array.from({ length: 5 }, timeRender);
  const drag = median(await timeDrag(page));
  const render = median([...before, ...Array.from({ length: 5 }, timeRender)]);
  console.log(`lineart render: ${render.toFixed(0)} ms, the median of 10`);
  console.log(`from a drag to its drawing: ${drag.toFixed(0)} ms, the median of ${MOVES}`);
  await browser.close();
  console.log(`memory after each tenth of ${count} drawings: ${(await watchMemory(address, server.pid)).join(" ")} MB`);
} finally {
  await browser.close();
  server.kill();
  rmSync(folder, { recursive: true });
}
