// The player has to show the very angles that the engine computes.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { Choreography } from "../../src/animate/player/pose.js";
import { animate, evt } from "./harness.js";

/** Some joints of `std.human`, by their places in its body. */
const JOINTS = { spine: 1, jaw: 3, left_shoulder: 4, right_elbow: 8, left_knee: 11 };

const RUNS = [
  ["examples/walk_and_greet.evt"],
  ["examples/eat_while_walking.evt", "--set", "called=true"],
  ["tests/browser/scenarios/house.evt"],
];

function embedded(html, id) {
  return JSON.parse(html.match(new RegExp(`id="${id}">(.*?)</script>`))[1]);
}

for (const [scenario, ...options] of RUNS) {
  test(`the player's angles in ${scenario} are the engine's`, () => {
    const html = readFileSync(animate(scenario, "html", ...options), "utf8");
    const scene = embedded(html, "scene");
    const ann = scene.entities.findIndex(({ name }) => name === "ann");
    const figure = scene.figures[scene.entities[ann].figure];
    const choreography = new Choreography(embedded(html, "score"), ann, figure);

    const times = Array.from({ length: Math.floor(scene.end / 173) }, (_, step) => 173 * step);
    const probes = times.flatMap((time) => Object.keys(JOINTS).map((joint) => ({ time, joint })));
    const questions = probes.map(({ time, joint }) => `angle(ann, ${joint}) at ${time}ms`);
    const answers = evt("query", scenario, "--for", `${scene.end}ms`, ...options, ...questions);
    const angles = answers.trim().split("\n").map(parseFloat);

    assert.equal(angles.length, probes.length);
    probes.forEach(({ time, joint }, probe) => {
      const [shown] = choreography.pose(time)[JOINTS[joint]];
      assert.ok(
        Math.abs(shown - angles[probe]) < 0.01,
        `${questions[probe]}: ${shown}, ${angles[probe]}`,
      );
    });
  });
}
