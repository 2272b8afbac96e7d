// The page in headless Chromium. CHROMIUM names the browser, if it is not `chromium` on PATH.
// FUSED_BUNDLE names a fused ensemble to serve in place of the four graphs.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";
import sirv from "sirv";
import which from "which";
import { assemble } from "./assemble.js";

const readJson = (path) => JSON.parse(readFileSync(new URL(path, import.meta.url)));
const golden = readJson("../../tests/data/golden.json");
const samples = readJson("page/samples.json").digits.map((text) => [...Buffer.from(text, "base64")]);
const PHONE = { viewport: { width: 340, height: 667 }, hasTouch: true, isMobile: true };
const SEVEN = [[3, 3], [7, 3], [11, 3], [9, 8], [6, 14]]; // Small, and in a corner of the pad.
const site = mkdtempSync(join(tmpdir(), "tenpixels-"));
let browser, server, origin;

before(async () => {
  assemble(site, { ensemble: process.env.FUSED_BUNDLE });
  server = createServer(sirv(site)).listen(0, "127.0.0.1");
  await once(server, "listening");
  origin = `http://127.0.0.1:${server.address().port}/`;
  browser = await chromium.launch({
    executablePath: which.sync(process.env.CHROMIUM ?? "chromium"),
    args: ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
});

after(async () => {
  await browser?.close();
  server?.close();
  rmSync(site, { recursive: true });
});

/** Run `use` on the loaded page, and check that it raised nothing and sent nothing. */
async function onPage(use, device = {}) {
  const page = await browser.newPage(device);
  const [requests, errors] = [[], []];
  page.on("request", (request) => requests.push(`${request.method()} ${request.url()}`));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.goto(origin);
  await page.locator("#status").waitFor({ state: "hidden" });
  const loading = requests.length;
  await use(page);
  assert.deepEqual(errors, []);
  assert.deepEqual(requests.filter((request) => !request.startsWith(`GET ${origin}`)), []);
  await page.close();
  return requests.slice(loading);
}

const runModel = (page, name, images) =>
  page.evaluate(
    async ([name, images]) => {
      const model = await (await import("./models.js")).loadModel(name);
      const results = [];
      for (const image of images) results.push(await model(image));
      return results;
    },
    [name, images],
  );

/** The pixels that are drawn as visible: the outline is fainter than any bright pixel. */
const litPixels = (page) =>
  page.locator("#view").evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, 560, 560);
    const opacity = (pixel) => data[4 * ((20 * Math.floor(pixel / 28) + 10) * 560 + 20 * (pixel % 28) + 10) + 3];
    return [...Array(784).keys()].filter((pixel) => opacity(pixel) > 100);
  });

const barsOf = (page, name) =>
  page.locator(`#${name} li`).evaluateAll((bars) => bars.map((bar) => +bar.style.getPropertyValue("--probability")));

async function placeOn(page, selector, [x, y]) {
  const box = await page.locator(selector).boundingBox();
  return { x: box.x + (x * box.width) / 28, y: box.y + (y * box.height) / 28 };
}

async function assertWholeDigitReads(page, digit) {
  await page.locator("#count").press("End");
  assert.deepEqual(await page.locator(".verdict").allTextContents(), [digit, digit]);
}

function assertClose(actual, expected) {
  assert.equal(actual.length, expected.length);
  assert.ok(actual.every((value, index) => Math.abs(value - expected[index]) < 1e-3), `${actual} is not ${expected}`);
}

for (const name of golden.models) {
  test(`${name} matches the golden file`, () =>
    onPage(async (page) => {
      const images = golden.cases.map(({ pixels, levels }) =>
        Array.from({ length: 784 }, (_, pixel) => levels[pixels.indexOf(pixel)] ?? 0),
      );
      const results = await runModel(page, name, images);
      golden.cases.forEach((expected, row) => {
        assertClose(results[row].scores, expected[name].scores);
        assertClose(results[row].probabilities, expected[name].probabilities);
      });
    }));
}

test("the bars are each model's answer to the pixels on show", () =>
  onPage(async (page) => {
    await page.getByLabel("Sample 5").click();
    const lit = await litPixels(page);
    assert.equal(lit.length, 10);
    const image = samples[5].map((level, pixel) => (lit.includes(pixel) ? level : 0));
    for (const name of golden.models) {
      const [{ probabilities }] = await runModel(page, name, [image]);
      assertClose(await barsOf(page, name), probabilities);
    }
  }));

test("sliding, clicking and redrawing change the mask, with no request", async () => {
  const requests = await onPage(async (page) => {
    const [ten, bars] = [await litPixels(page), await barsOf(page, "points")];
    await page.locator("#count").fill("20");
    const twenty = await litPixels(page);
    assert.equal(twenty.length, 20);
    assert.ok(ten.every((pixel) => twenty.includes(pixel)));
    assert.notDeepEqual(await barsOf(page, "points"), bars);

    const hidden = samples[3].findIndex((level, pixel) => level > 127 && !twenty.includes(pixel));
    const { x, y } = await placeOn(page, "#view", [(hidden % 28) + 0.5, Math.floor(hidden / 28) + 0.5]);
    await page.mouse.click(x, y);
    const more = await litPixels(page);
    assert.deepEqual(more.filter((pixel) => !twenty.includes(pixel)), [hidden]);

    await page.locator("#redraw").click();
    assert.equal(await page.locator("#shown").textContent(), "21 pixels");
    assert.notDeepEqual(await litPixels(page), more);

    await page.locator("#clear").click();
    assert.deepEqual(await page.locator(".verdict").allTextContents(), ["", ""]);
  });
  assert.deepEqual(requests, []);
});

test("a drawing is fitted and centred before it is read", () =>
  onPage(async (page) => {
    for (const [index, point] of SEVEN.entries()) {
      const { x, y } = await placeOn(page, "#pad", point);
      await page.mouse.move(x, y);
      if (index === 0) await page.mouse.down();
    }
    await page.mouse.up();
    assert.equal((await litPixels(page)).length, 10);
    await assertWholeDigitReads(page, "7");
  }));

test("it works by touch on a narrow screen", () =>
  onPage(async (page) => {
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
    const lowest = await page.locator("#ensemble").boundingBox();
    assert.ok(lowest.y + lowest.height <= PHONE.viewport.height);
    const screen = await page.context().newCDPSession(page);
    const touch = (type, ...touchPoints) => screen.send("Input.dispatchTouchEvent", { type, touchPoints });
    for (const [index, [x, y]] of SEVEN.entries()) {
      await touch(index ? "touchMove" : "touchStart", await placeOn(page, "#pad", [2 * x, 1.8 * y]));
    }
    await touch("touchEnd");
    await page.locator("#view").tap();
    await page.getByText("11 pixels").waitFor();
    await assertWholeDigitReads(page, "7");
  }, PHONE));
