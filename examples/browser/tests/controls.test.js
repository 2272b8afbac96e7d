// The page's controls in Chromium, by mouse, keyboard and touch.
import assert from "node:assert/strict";
import { test } from "node:test";
import { onPage } from "./chromium.js";
import { clickInView, drawWithMouse, inkOnPad, litPixels, pixelsOver, placeOn, textOf } from "./reading.js";
import { samples } from "./site.js";

const PHONE = { viewport: { width: 340, height: 667 }, hasTouch: true, isMobile: true };
const SMALL_SEVEN = [[3, 3], [7, 3], [11, 3], [9, 8], [6, 14]];
const DOWNSTROKE = [[14, 3], [14, 8], [14, 14], [14, 20], [14, 26]];

const columnOf = (pixel) => pixel % 28;
const rowOf = (pixel) => Math.floor(pixel / 28);
const middleOf = (pixel) => [columnOf(pixel) + 0.5, rowOf(pixel) + 0.5];
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

/** The pixels that `act` lights. It must put none out. */
async function litBy(page, act) {
  const before = await litPixels(page);
  await act();
  const after = await litPixels(page);
  assert.ok(before.every((pixel) => after.includes(pixel)));
  return after.filter((pixel) => !before.includes(pixel));
}

test("every click lights one more pixel, plain to see", () =>
  onPage(async (page) => {
    await page.getByLabel("Sample 8").click();
    for (let click = 0; click < 12; click++) {
      const besideTheDigit = [14 + 13 * Math.cos(click / 2), 14 + 13 * Math.sin(click / 2)];
      const lit = await litBy(page, () => clickInView(page, besideTheDigit));
      assert.equal(lit.length, 1);
      assert.ok(samples[8][lit[0]] > 127, "a miss reveals a stroke, not its fringe");
    }
    const faintest = samples[8].indexOf(Math.min(...samples[8].filter(Boolean)));
    assert.deepEqual(await litBy(page, () => clickInView(page, middleOf(faintest))), [faintest]);
    assert.equal(await textOf(page, "#shown"), "23 pixels");
  }));

test("Tab reaches the picture, where keys choose and reveal a pixel", () =>
  onPage(async (page) => {
    await page.locator("#clear").focus();
    await page.keyboard.press("Tab");
    assert.equal(await page.evaluate(() => document.activeElement.id), "view");
    assert.match(await textOf(page, "#mask small"), /Arrows/);
    for (const key of ["Left", "Left", "Left", "Right", "Down", "Down", "Down", "Up"]) {
      await page.keyboard.press(`Arrow${key}`);
    }
    const [column, row] = [12, 16]; // From the middle, at 14 and 14.
    const marker = await page.locator("#cursor").boundingBox();
    const corner = await placeOn(page, "#view", [column, row]);
    assert.ok(Math.hypot(marker.x - corner.x, marker.y - corner.y) < 1);
    assert.equal(await page.$eval("#cursor", (cursor) => getComputedStyle(cursor).opacity), "1");
    assert.deepEqual(await litBy(page, () => page.keyboard.press("Enter")), [28 * row + column]);
    assert.equal((await litBy(page, () => page.keyboard.press("Space"))).length, 1);
  }));

test("the slider adds to the mask, and its end keeps every digit whole", () =>
  onPage(async (page) => {
    await page.getByLabel("Sample 1").click();
    assert.equal((await litBy(page, () => page.locator("#count").fill("20"))).length, 10);
    const twenty = await litPixels(page);
    await page.locator("#redraw").click();
    assert.equal((await litPixels(page)).length, 20);
    assert.notDeepEqual(await litPixels(page), twenty);

    await page.locator("#count").press("End");
    await page.getByLabel("Sample 8").click();
    assert.deepEqual(await litPixels(page), pixelsOver(0, samples[8]));
    for (const stroke of [DOWNSTROKE, SMALL_SEVEN]) {
      await drawWithMouse(page, stroke);
      assert.ok(await page.$eval("#count", (slider) => slider.value === slider.max));
    }
  }));

test("a drawing is fitted and centred, and each step can be undone", () =>
  onPage(async (page) => {
    const sample = await inkOnPad(page);
    await drawWithMouse(page, SMALL_SEVEN);
    const seven = await inkOnPad(page);
    await page.locator("#count").press("End");
    const whole = await litPixels(page);
    const height = rowOf(whole.at(-1)) - rowOf(whole[0]) + 1;
    assert.ok(height === 20 || height === 21, `it is ${height} high`);
    assert.ok(Math.hypot(mean(whole.map(columnOf)) - 14, mean(whole.map(rowOf)) - 14) < 1);

    await drawWithMouse(page, DOWNSTROKE);
    const both = await inkOnPad(page);
    await page.locator("#clear").click();
    assert.deepEqual(await page.locator(".verdict").allTextContents(), ["", ""]);
    for (const earlier of [both, seven]) {
      await page.locator("#undo").click();
      assert.deepEqual(await inkOnPad(page), earlier);
    }
    assert.deepEqual(await litPixels(page), whole);
    await page.keyboard.press("Control+z");
    assert.deepEqual(await inkOnPad(page), sample);
    assert.ok(await page.locator("#undo").isDisabled());
  }));

/** Draw with one finger, while the `resting` ones stay down. Its own clock keeps it quick on a busy machine. */
async function flick(page, points, resting = []) {
  const screen = await page.context().newCDPSession(page);
  const places = await Promise.all(points.map((point) => placeOn(page, "#pad", point)));
  const still = resting.map((place, index) => ({ ...place, id: index + 1 }));
  let timestamp = Date.now() / 1000;
  const touch = (type, touchPoints, at = (timestamp += 0.008)) =>
    screen.send("Input.dispatchTouchEvent", { type, touchPoints, timestamp: at });
  if (still.length) await touch("touchStart", still, timestamp - 1);
  for (const [index, place] of places.entries()) {
    await touch(index ? "touchMove" : "touchStart", [...still, { ...place, id: 0 }]);
  }
  await touch("touchEnd", []);
}

test("a tap that follows a flick is not lost", () =>
  onPage(async (page) => {
    const clear = await page.locator("#clear").boundingBox();
    await flick(page, DOWNSTROKE);
    await page.touchscreen.tap(clear.x + clear.width / 2, clear.y + clear.height / 2);
    await page.getByText(/^0 pixels/).waitFor();
    assert.deepEqual(await inkOnPad(page), []);

    const picture = await placeOn(page, "#view", [14, 14]);
    await flick(page, DOWNSTROKE);
    await page.touchscreen.tap(picture.x, picture.y);
    await page.getByText("11 pixels").waitFor();
  }, PHONE));

test("a phone shows it all on one screen, and draws past a resting finger", () =>
  onPage(async (page) => {
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
    const lowest = await page.locator("#ensemble").boundingBox();
    assert.ok(lowest.y + lowest.height <= PHONE.viewport.height);
    assert.match(await textOf(page, "body"), /Can you name a digit.*Tap to reveal/s);
    assert.doesNotMatch(await textOf(page, "body"), /click/i);
    const sizes = await page.$$eval("button", (all) => all.flatMap((one) => [one.offsetWidth, one.offsetHeight]));
    assert.ok(Math.min(...sizes) >= 44);

    await flick(page, DOWNSTROKE);
    const stroke = await inkOnPad(page);
    assert.ok(stroke.length > 0 && stroke.every((pixel) => Math.abs(columnOf(pixel) - 14) <= 2));
    for (const restingOn of ["#pad", "header"]) {
      await page.locator("#clear").tap();
      await page.getByText(/^0 pixels/).waitFor();
      await flick(page, DOWNSTROKE, [await placeOn(page, restingOn, [25, 14])]);
      assert.deepEqual(await inkOnPad(page), stroke);
    }
  }, PHONE));

test("digits and bars stand out in a light high-contrast theme", () =>
  onPage(async (page) => {
    const backgroundOf = (selector) => page.$eval(selector, (element) => getComputedStyle(element).backgroundColor);
    for (const picture of ["#pad", "#view", "#samples canvas"]) {
      assert.equal(await backgroundOf(picture), "rgb(0, 0, 0)");
    }
    const colours = await Promise.all(["#auto", "#auto .best .fill", "#auto :not(.best) > .fill"].map(backgroundOf));
    assert.equal(new Set(colours).size, colours.length);
  }, { forcedColors: "active", colorScheme: "light" }));
