// Khronos's validator has to find neither an error nor a warning in any scene.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import validator from "gltf-validator";

import { animate } from "./harness.js";

const SCENARIOS = [
  ["examples/party.evt"],
  ["examples/party.evt", "--set", "curtains=true"],
  ["examples/walk_and_greet.evt"],
  ["examples/eat_while_walking.evt", "--set", "called=true"],
  ["tests/browser/scenarios/house.evt"],
  ["tests/browser/scenarios/rooms.evt"],
  ["tests/browser/scenarios/markup.evt"],
  ["tests/browser/scenarios/crowd.evt", "--set", "people=20", "--for", "30s"],
];

async function validate(scenario, ...options) {
  const bytes = new Uint8Array(readFileSync(animate(scenario, "glb", ...options)));
  const { issues, info } = await validator.validateBytes(bytes);
  const errorsAndWarnings = issues.messages.filter(({ severity }) => severity <= 1);
  assert.deepEqual(errorsAndWarnings, []);
  return info;
}

for (const scenario of SCENARIOS) {
  test(`${scenario.join(" ")} is valid glTF, skinned and animated`, async () => {
    const info = await validate(...scenario);
    assert.ok(info.hasSkins);
    assert.equal(info.animationCount, 1);
  });
}

test("a scene in which nothing happens is valid glTF", async () => {
  const info = await validate("tests/browser/scenarios/crowd.evt", "--set", "people=0");
  assert.equal(info.animationCount, 0);
});
