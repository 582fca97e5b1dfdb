// Remakes docs/party.png: the party in the player, as ann phones the police.

import path from "node:path";

import { animate, launch, open, ROOT } from "./harness.js";

const browser = await launch();
const { page } = await open(browser, animate("examples/party.evt", "html"), {
  link: "t=14.5&agent=ann&x=7.6&y=4.4&distance=15&turn=14&tilt=29",
  viewport: { width: 1280, height: 860 },
  deviceScaleFactor: 1.5,
});
await page.screenshot({ path: path.join(ROOT, "docs/party.png") });
await browser.close();
