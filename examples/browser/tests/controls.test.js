// The page's controls in Chromium, by mouse, keyboard and touch.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { onPage } from "./chromium.js";
import { answered, barsOf, clickInView, drawWithMouse, inkOnPad, litPixels, pixelsOver, placeOn, textOf } from "./reading.js";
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
    await answered(page);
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

test("Undo brings back the same pixels and answers", () =>
  onPage(async (page) => {
    const shown = async () => [await litPixels(page), await barsOf(page, "auto"), await barsOf(page, "ensemble")];
    for (let click = 0; click < 5; click++) await clickInView(page, [10, 8 + 3 * click]);
    const before = await shown();
    assert.equal(before[0].length, 15);
    const steps = [() => page.click("#clear"), () => page.getByLabel("Sample 2").click(), () => drawWithMouse(page, DOWNSTROKE)];
    for (const step of steps) {
      await step();
      assert.notDeepEqual(await shown(), before);
      await page.click("#undo");
      assert.deepEqual(await shown(), before);
    }
  }));

test("End asks for whole digits, even where a small digit has put the slider at its end", () =>
  onPage(async (page) => {
    await page.getByLabel("Sample 0").click();
    await page.locator("#count").fill("100");
    await page.getByLabel("Sample 1").click();
    await page.locator("#count").press("End");
    await page.getByLabel("Sample 3").click();
    assert.deepEqual(await litPixels(page), pixelsOver(0, samples[3]));
  }));

test("a stroke that leaves the pad stays in sight, so the models get only what is shown", () =>
  onPage(async (page) => {
    await page.locator("#count").press("End");
    await drawWithMouse(page, [[14, 2], [14, 14], [60, 14], [60, 26]]);
    assert.ok((await inkOnPad(page)).includes(28 * 22 + 27));
    const columns = (await litPixels(page)).map(columnOf);
    assert.ok(Math.max(...columns) - Math.min(...columns) < 14, "it is half as wide as high");
  }));

test("a quick 8 on a slow processor keeps its curves, and the models run at most once a frame", () =>
  onPage(async (page) => {
    const eight = Array.from({ length: 76 }, (_, step) => (2 * Math.PI * step) / 75).map((angle) => [
      14 - 6 * Math.sin(2 * angle),
      14 - 10 * Math.cos(angle),
    ]);
    await page.evaluate(() => {
      let frame = 0;
      const count = () => requestAnimationFrame(() => count(frame++));
      count();
      globalThis.framesOfAnswers = [];
      const verdict = document.querySelector("#auto .verdict");
      Object.defineProperty(verdict, "value", { set: () => framesOfAnswers.push(frame) });
    });
    const browser = await page.context().newCDPSession(page);
    const places = await Promise.all(eight.map((point) => placeOn(page, "#pad", point)));
    await browser.send("Emulation.setCPUThrottlingRate", { rate: 4 });
    const mouse = (type, place) => browser.send("Input.dispatchMouseEvent", { type, button: "left", buttons: 1, ...place });
    const sent = [mouse("mousePressed", places[0])];
    for (const place of places.slice(1)) {
      sent.push(mouse("mouseMoved", place)); // A real mouse does not wait for the page.
      await sleep(8);
    }
    await Promise.all([...sent, mouse("mouseReleased", places.at(-1))]);
    await browser.send("Emulation.setCPUThrottlingRate", { rate: 1 });

    const ink = await inkOnPad(page);
    assert.deepEqual(eight.filter(([x, y]) => !ink.includes(28 * Math.floor(y) + Math.floor(x))), []);
    await answered(page);
    const frames = await page.evaluate(() => framesOfAnswers);
    assert.ok(frames.length > 0 && new Set(frames).size === frames.length, `answered in the frames ${frames}`);
  }));

test("a focused sample does not look selected", () =>
  onPage(async (page) => {
    await page.getByLabel("Sample 5").focus();
    await page.keyboard.press("Tab");
    const focus = await page.$eval(":focus-visible", (button) => getComputedStyle(button).outlineColor);
    assert.notEqual(focus, await page.$eval("[aria-pressed=true]", (button) => getComputedStyle(button).borderColor));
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
    assert.match(await textOf(page, "body"), /Can you name a digit.*Expect misses.*Tap to reveal/s);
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

test("a scroll that starts on the slider keeps the count, and a drag along it does not", () =>
  onPage(async (page) => {
    const screen = await page.context().newCDPSession(page);
    async function swipe(right, down) {
      const { x, y, width, height } = await page.locator("#count").boundingBox();
      for (let step = 0; step <= 8; step++) {
        const touchPoints = [{ x: x + 0.7 * width + (step * right) / 8, y: y + height / 2 + (step * down) / 8 }];
        await screen.send("Input.dispatchTouchEvent", { type: step ? "touchMove" : "touchStart", touchPoints });
      }
      await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    }
    const before = await litPixels(page);
    await swipe(4, -100);
    await page.waitForFunction(() => scrollY > 0);
    assert.deepEqual([await litPixels(page), await page.inputValue("#count")], [before, "10"]);
    await swipe(-20, 0);
    assert.ok((await litPixels(page)).length > 20);
  }, { ...PHONE, viewport: { width: 320, height: 568 } }));

test("a phone in landscape shows the controls and the answers on one screen", () =>
  onPage(async (page) => {
    for (const [width, height] of [[568, 320], [667, 375], [844, 340]]) {
      await page.setViewportSize({ width, height });
      const { right, bottom } = await page.$eval("main", (main) => main.getBoundingClientRect().toJSON());
      assert.ok(right <= width && bottom <= height, `it ends at ${right}, ${bottom}`);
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
