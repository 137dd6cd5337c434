// Walking, orbiting, and leaving a camera of the file.

import assert from "node:assert/strict";
import { test } from "node:test";

import { open, unpacked } from "./open.js";

/** @type {(yfov: number, aspectRatio: number) => object} */
const lens = (yfov, aspectRatio) => ({ type: "perspective", perspective: { yfov, aspectRatio, znear: 0.05 } });
const INDOORS = { cameras: [lens(1, 1.5)], node: { camera: 0, translation: [2.5, 1.5, 5.2] } };
/** From above the cottage, 30 degrees down. */
const ABOVE = {
  cameras: [lens(0.5, 2)],
  node: { camera: 0, translation: [4.5, 14, 23], rotation: [-0.2588, 0, 0, 0.9659] },
};

/** @type {(drawing: { camera: number[][] }, point: number[]) => number[]} Where it falls, in pixels. */
function projected({ camera }, point) {
  const [x, y, , w] = camera.map((row) => point.reduce((sum, it, k) => sum + it * row[k], row[3]));
  return [x / w, y / w];
}

test("from a camera in a room, a drag looks round and the wheel walks", async (t) => {
  const { page, drag, numbers, command, agrees } = await open(t, await unpacked("cottage.glb", INDOORS));
  await drag(-200, -40);
  assert.deepEqual(await numbers("eye"), INDOORS.node.translation);
  const target = await numbers("target");
  assert.ok(target[0] > 3 && target[1] < 1.5, "it turns to the right, and down");

  await page.mouse.wheel(0, -300);
  await page.locator("#command", { hasNotText: "--eye 2.5,1.5,5.2" }).waitFor();
  const [x, y, z] = await numbers("eye");
  assert.ok(x > 2.5 && y === 1.5 && z < 5.2);
  assert.doesNotMatch(await command(), /--zoom/);
  await agrees();

  // Out through the wall, it is still a walk.
  for (let step = 0; step < 15; step++) await page.keyboard.press("s");
  const outside = await numbers("eye");
  assert.ok(outside[2] > 6.6);
  await page.keyboard.press("ArrowLeft");
  assert.deepEqual(await numbers("eye"), outside);
  await page.getByLabel("Move").selectOption("orbit");
  await drag(20, 0);
  assert.notDeepEqual(await numbers("eye"), outside);
});

test("with Upright, a steep drag stops at the limit, with the model in view", async (t) => {
  const { page, drag, numbers, command, data } = await open(t, await unpacked("cottage.glb", ABOVE));
  await page.getByLabel("Upright").check();
  for (const down of [-290, 290]) {
    await command();
    await drag(0, down);
    await drag(0, down);
    const [eye, target] = [await numbers("eye"), await numbers("target")];
    assert.ok(await page.locator("#problem").isHidden());
    const [x, y, z] = eye.map((it, k) => it - target[k]);
    assert.equal(Math.round((Math.atan2(y, Math.hypot(x, z)) * 180) / Math.PI), 59 * Math.sign(down));
    const drawing = await data();
    assert.ok(Math.abs(projected(drawing, [4.5, 2.3, 3.1])[1] / drawing.height - 0.5) < 0.1);
  }
});

test("Upright brings a view that is too steep within its limit", async (t) => {
  const { page, numbers } = await open(t, "cube.glb", ["--orbit", "20,80"]);
  await page.getByLabel("Upright").check();
  assert.deepEqual(await numbers("orbit"), [20, 59]);
});

const DRAFTING = ["--style", "drafting"];
for (const flags of [["--upright"], ["--size", "a4"], ["--style", "a5.toml"], DRAFTING, [...DRAFTING, "--upright"]]) {
  test(`the first drag from a file's camera keeps the paper and the picture, with ${flags.join(" ")}`, async (t) => {
    const { drag, data, command } = await open(
      t,
      { ...(await unpacked("cottage.glb", ABOVE)), "a5.toml": "size = 'a5'" },
      flags,
    );
    const before = await data();
    await drag(1, 0);
    assert.match(await command(), /--eye /);
    const after = await data();
    assert.deepEqual([after.width, after.height], [before.width, before.height]);
    const [from, to] = [before, after].map((it) => projected(it, [0, 0, 6]));
    assert.ok(Math.hypot(from[0] - to[0], from[1] - to[1]) < 0.005 * before.width, `${from} to ${to}`);
  });
}

test("the first drag from a file's parallel camera keeps the paper", async (t) => {
  const cameras = [{ type: "orthographic", orthographic: { xmag: 4, ymag: 8, znear: 0, zfar: 99 } }];
  const { drag, data, command } = await open(t, await unpacked("cottage.glb", { ...ABOVE, cameras }));
  const before = await data();
  await drag(10, 0);
  assert.match(await command(), /--orbit /);
  const after = await data();
  assert.deepEqual([after.width, after.height], [before.width, before.height]);
});

test("a whole drag is one step to undo and redo", async (t) => {
  const { page, drag, command } = await open(t, "cube.glb");
  const commands = [await command()];
  for (const act of [() => drag(40, 0), () => drag(0, 30), () => page.getByLabel("Ground").check()]) {
    await act();
    commands.push(await command());
  }
  for (const before of commands.slice(0, -1).reverse()) {
    await page.keyboard.press("Control+z");
    assert.equal(await command(), before);
  }
  assert.ok(await page.getByText("Undo").isDisabled());
  await page.getByText("Redo").click();
  assert.equal(await command(), commands[1]);
  await page.getByText("Reset").click();
  assert.ok(await page.getByText("Redo").isDisabled());
  await page.getByText("Undo").click();
  assert.equal(await command(), commands[1]);
});
