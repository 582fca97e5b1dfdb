// Measures how many frames a second the player draws of a crowd of 500, and what each costs.
// The cost is the processor time of all the browser's processes, which other work barely disturbs.

import { animate, launch, open } from "./harness.js";

const SECONDS = 5;

const VIEWS = {
  "all in view": "t=30",
  "following one": "t=30&agent=crowd[5]&follow&distance=18&tilt=22",
  plan: "t=30&plan",
};

async function countFrames(seconds) {
  const end = performance.now() + 1000 * seconds;
  let frames = 0;
  while ((await new Promise(requestAnimationFrame)) < end) frames++;
  return frames;
}

const crowd = animate("tests/browser/scenarios/crowd.evt", "html", "--for", "2min");
const browser = await launch();
const devTools = await browser.newBrowserCDPSession();

async function processorSeconds() {
  const { processInfo } = await devTools.send("SystemInfo.getProcessInfo");
  return processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
}

for (const [name, link] of Object.entries(VIEWS)) {
  const { page } = await open(browser, crowd, { link });
  await page.keyboard.press("Space");
  await page.evaluate(countFrames, SECONDS);
  const before = await processorSeconds();
  const frames = await page.evaluate(countFrames, SECONDS);
  const cost = (1000 * ((await processorSeconds()) - before)) / frames;
  console.log(`${name}: ${frames / SECONDS} frames a second, ${cost.toFixed(0)}ms each`);
  await page.close();
}
await browser.close();
