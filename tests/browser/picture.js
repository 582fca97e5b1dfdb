// Remakes docs/party.png: the party in the player, as ann phones the police.

import path from "node:path";

import { animate, drawn, launch, open, ROOT } from "./harness.js";

const browser = await launch();
const { page } = await open(browser, animate("examples/party.evt", "html"), {
  link: "t=14.5&agent=ann&x=7.6&y=4.2&distance=15.5&turn=24&tilt=29",
  viewport: { width: 1280, height: 920 },
  deviceScaleFactor: 1.5,
});
await page.addStyleTag({ content: "#scroller { --shown: var(--lanes) }" });
await drawn(page);
await page.screenshot({ path: path.join(ROOT, "docs/party.png") });
await browser.close();
