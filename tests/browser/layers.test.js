// Trails, the heat map, holes in floors and chairs, judged by the pixels of the view.

import assert from "node:assert/strict";

import { Camera } from "../../src/animate/player/camera.js";
import { animate, drawn } from "./harness.js";
import { picture, press, textOf, watch } from "./viewer.js";

const yard = animate("tests/browser/scenarios/yard.evt", "html", "--for", "1min");
const VIEWS = {
  plan: { x: 0, y: 0, distance: 60, turn: 0, tilt: 90 },
  perspective: { x: 0, y: 0, distance: 50, turn: 30, tilt: 40 },
};

function linkTo(view, rest) {
  return `${new URLSearchParams(view)}${view.tilt === 90 ? "&plan" : ""}&${rest}`;
}

/** The red, green and blue at a spot of the floor. */
async function colourAt(page, { x, y, distance, turn, tilt }, spot) {
  await drawn(page);
  const { width, height } = await page.locator("#view").boundingBox();
  const camera = Object.assign(new Camera(), { target: [x, y, 0.5], distance, turn, tilt });
  camera.isPlan = tilt === 90;
  camera.aim(width, height);
  const pixel = (canvas, { x, y }) => [...canvas.getContext("2d").getImageData(x, y, 1, 1).data];
  return (await page.locator("#view").evaluate(pixel, camera.project([...spot, 0]))).slice(0, 3);
}

/** How much a key changes the colour at each spot. It is pressed twice, to leave all as it was. */
async function changes(page, view, key, spots) {
  const colours = () => Promise.all(spots.map((spot) => colourAt(page, view, spot)));
  const before = await colours();
  await press(page, key);
  const after = await colours();
  await press(page, key);
  const gap = (one, other) => Math.hypot(...one.map((channel, index) => channel - other[index]));
  return before.map((colour, index) => gap(colour, after[index]));
}

for (const [name, view] of Object.entries(VIEWS)) {
  watch(`a trail fades behind a walker, in ${name}`, yard, linkTo(view, "t=30"), async (page) => {
    const along = [8, -1, -12, 14].map((x) => [x, -5]);
    const [fresh, older, gone, ahead] = await changes(page, view, "t", along);
    assert.ok(fresh > older && older > 0, `${fresh} ${older}`);
    assert.deepEqual([gone, ahead], [0, 0]);
  });

  watch(`heat lies where agents were, in ${name}`, yard, linkTo(view, "t=30"), async (page) => {
    const spots = [[-0.4, 1.1], [-8, -5], [14, -5], [-8, 5]];
    const [crowded, walked, ahead, empty] = await changes(page, view, "h", spots);
    assert.ok(crowded > 5 * walked && walked > 0, `${crowded} ${walked}`);
    assert.deepEqual([ahead, empty], [0, 0]);
  });
}

const { plan } = VIEWS;

watch("a selected agent's trail is whole, but for a jump", yard, linkTo(plan, "t=45&agent=ann"), async (page) => {
  const [start, jump] = await changes(page, plan, "t", [[-18, -5], [20, -1]]);
  assert.ok(start > 0);
  assert.equal(jump, 0);
});

watch("the heat map's colour is its scale's", yard, linkTo({ ...plan, distance: 8 }, "t=20&heat=10"), async (page) => {
  // The block has 1.8 to a square metre, which is between the scale's red and its darkest colour.
  const [red, green] = await colourAt(page, { ...plan, distance: 8 }, [1.125, 1.125]);
  assert.ok(red > 170 && red < 225 && green < 90, `${red} ${green}`);
  assert.match(await textOf(page, "#scale"), /^0\.030\.10\.313$/);
});

watch("the heat map has a period, and a time has one picture", yard, linkTo(plan, "t=30&heat=10&trails"), async (page) => {
  const before = await picture(page);
  await press(page, "End", "Home", "Shift+ArrowRight", ...Array(20).fill("ArrowRight"));
  assert.equal(await picture(page), before);
  const route = [[-12, -5], [20, 5]];
  assert.deepEqual(await changes(page, plan, "h", route), [0, 0]);
  await page.selectOption("#period", "all");
  assert.ok((await changes(page, plan, "h", route)).every((change) => change > 0));
});

watch("buttons switch the layers and the lanes", yard, "t=30", async (page) => {
  const pictures = new Set([await picture(page)]);
  for (const button of ["#trails", "#heat", "#lanes"]) {
    const wasPressed = await page.getAttribute(button, "aria-pressed");
    await page.click(button);
    pictures.add(await picture(page));
    assert.notEqual(await page.getAttribute(button, "aria-pressed"), wasPressed);
  }
  assert.equal(pictures.size, 4);
  assert.ok(await page.isVisible("#density"));
  assert.ok(await page.isHidden("#timeline"));
});

const mall = animate("tests/scenarios/floor_plans/mall.evt", "html");
const overMall = { ...plan, x: 391015, y: 5820010, distance: 40 };
watch("a hole in a place shows the ground", mall, linkTo(overMall, "t=0"), async (page) => {
  const colour = (x, y) => colourAt(page, overMall, [391000.5 + x, 5820000.5 + y]);
  const ground = await colour(15, -1);
  assert.deepEqual(await colour(15, 10), ground);
  assert.notDeepEqual(await colour(5, 10), ground);
});

const seat = animate("tests/browser/scenarios/seat.evt", "html");
watch("only one who sits has a chair", seat, "t=0&agent=ann&follow&distance=6", async (page) => {
  const hasChair = (canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const upholstery = new Uint32Array(Uint8Array.of(0xaa, 0xb4, 0xc4, 0xff).buffer)[0];
    return new Uint32Array(data.buffer).filter((pixel) => pixel === upholstery).length > 100;
  };
  const seated = [];
  for (let second = 0; second <= 10; second++) {
    if (await page.locator("#view").evaluate(hasChair)) seated.push(second);
    await press(page, "ArrowRight");
  }
  assert.deepEqual(seated, [1, 2, 3, 4, 5]);
});
