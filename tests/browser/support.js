// Starts the program, and a browser on its page.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";

import { chromium } from "playwright-core";

export const ROOT = resolve(import.meta.dirname, "../..");

/** @param {"debug" | "release"} profile */
export function program(profile) {
  return resolve(process.env.LINEART ?? join(process.env.CARGO_TARGET_DIR ?? join(ROOT, "target"), profile, "lineart"));
}

/**
 * @param {string} lineart
 * @param {string[]} words
 * @param {string} cwd
 */
export async function startPreview(lineart, words, cwd) {
  const server = spawn(lineart, ["preview", ...words, "--no-open"], { cwd, stdio: ["ignore", "pipe", "inherit"] });
  await once(server, "spawn");
  for await (const address of createInterface(server.stdout)) return { server, address };
  throw new Error("the preview ended without an address");
}

export function startBrowser() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  const executablePath = process.env.CHROMIUM ?? found;
  if (!executablePath) throw new Error("install Chromium, or give its path in CHROMIUM");
  const off = ["gpu", "quic", "background-networking", "component-update", "sync"];
  return chromium.launch({ executablePath, args: off.map((it) => `--disable-${it}`) });
}

/**
 * Waits until the page shows the finished drawing for its settings.
 * @param {import("playwright-core").Page} page
 */
export function settled(page) {
  return page.locator('#stage[aria-busy="false"] img[alt="The drawing"]').waitFor();
}
