// Measures how many frames a second the player draws of a crowd of 500.

import { animate, launch, open } from "./harness.js";

const VIEWS = {
  "all in view": "t=30",
  "following one": "t=30&agent=crowd[5]&follow&distance=18&tilt=22",
  plan: "t=30&plan",
};

async function countFrames(seconds) {
  const end = performance.now() + 1000 * seconds;
  let frames = 0;
  while ((await new Promise(requestAnimationFrame)) < end) frames++;
  return frames / seconds;
}

const crowd = animate("tests/browser/scenarios/crowd.evt", "html", "--for", "2min");
const browser = await launch();
for (const [name, link] of Object.entries(VIEWS)) {
  const { page } = await open(browser, crowd, { link });
  await page.keyboard.press("Space");
  await page.evaluate(countFrames, 2);
  console.log(`${name}: ${await page.evaluate(countFrames, 5)} frames a second`);
  await page.close();
}
await browser.close();
