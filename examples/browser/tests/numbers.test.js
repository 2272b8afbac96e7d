// The view "Read a number", in Chromium.
import assert from "node:assert/strict";
import { test } from "node:test";
import { onPage } from "./chromium.js";
import { answered, drawWithMouse, placeOn, FORTY_SEVEN, textOf } from "./reading.js";

const onNumberView = (use, device) => onPage(use, device, "number.html");

/** The bytes of a picture file, with `text` printed at `place`. Without `paper`, it is transparent. */
const printed = (page, text, { ink = "black", paper, size = [300, 100], place = [20, 70], font = 56, type } = {}) =>
  page.evaluate(
    async ({ text, ink, paper, size, place, font, type }) => {
      const context = new OffscreenCanvas(...size).getContext("2d");
      context.fillStyle = paper ?? "transparent";
      context.fillRect(0, 0, ...size);
      Object.assign(context, { fillStyle: ink, font: `${font}px sans-serif` });
      context.fillText(text, ...place);
      return [...new Uint8Array(await (await context.canvas.convertToBlob({ type })).arrayBuffer())];
    },
    { text, ink, paper, size, place, font, type },
  );

const DELIVERIES = {
  async choose(page, bytes) {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.locator("#choose").click()]);
    await chooser.setFiles({ name: "a.png", mimeType: "image/png", buffer: Buffer.from(bytes) });
  },
  drop: (page, bytes) => transfer(page, "drop", bytes),
  paste: (page, bytes) => transfer(page, "paste", bytes),
};

const transfer = (page, type, bytes) =>
  page.evaluate(
    ([type, bytes]) => {
      const data = new DataTransfer();
      if (bytes) data.items.add(new File([new Uint8Array(bytes)], "<b>a</b>.png"));
      const Event = type === "drop" ? DragEvent : ClipboardEvent;
      document.dispatchEvent(new Event(type, { dataTransfer: data, clipboardData: data, cancelable: true }));
    },
    [type, bytes],
  );

const shows = (page, selector, hasText) => page.locator(selector, { hasText }).waitFor();

/** The box's edges must be near these points of the pad, given from 0 to 28. */
async function assertBoxed(page, topLeft, bottomRight) {
  const box = await page.locator("#box").boundingBox();
  const [start, end] = [await placeOn(page, "#pad", topLeft), await placeOn(page, "#pad", bottomRight)];
  const gaps = [box.x - start.x, box.y - start.y, box.x + box.width - end.x, box.y + box.height - end.y];
  assert.ok(gaps.every((gap) => Math.abs(gap) < 25), `its edges are off by ${gaps}`);
}

test("writing is read and boxed, and can be undone", () =>
  onNumberView(async (page) => {
    for (const stroke of FORTY_SEVEN) await drawWithMouse(page, stroke);
    assert.equal(await textOf(page, "#text"), "47");
    assert.match(await textOf(page, "#note"), /^\d\d% sure/);
    await assertBoxed(page, [8, 7], [18, 21]);
    await page.locator("#clear").click();
    assert.equal(await textOf(page, "#text"), "");
    assert.ok(await page.locator("#box").isHidden());
    await page.locator("#undo").click();
    assert.equal(await textOf(page, "#text"), "47");
  }));

test("a picture can be chosen, dropped or pasted, on paper or transparent", () =>
  onNumberView(async (page) => {
    const pictures = { choose: ["20.48", { paper: "beige" }], drop: ["365", {}], paste: ["-79", { ink: "white" }] };
    for (const [way, [text, options]] of Object.entries(pictures)) {
      await DELIVERIES[way](page, await printed(page, text, options));
      await shows(page, "#text", text);
    }
  }));

test("a large photograph is turned upright, and boxed where it is shown", () =>
  onNumberView(async (page) => {
    const options = { paper: "white", size: [3360, 1520], place: [2160, 1140], font: 200, type: "image/jpeg" };
    const upright = await printed(page, "4096", options);
    const upsideDown = await page.evaluate(async (bytes) => {
      const bitmap = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
      context.scale(-1, -1);
      context.drawImage(bitmap, -bitmap.width, -bitmap.height);
      return [...new Uint8Array(await (await context.canvas.convertToBlob({ type: "image/jpeg" })).arrayBuffer())];
    }, upright);
    // An EXIF segment whose one tag is orientation 3: turned by 180°.
    const exif = Buffer.from("ffe100224578696600004d4d002a00000008000101120003000000010003000000000000", "hex");
    await DELIVERIES.drop(page, upsideDown.toSpliced(2, 0, ...exif));
    await shows(page, "#text", "4096");
    await assertBoxed(page, [18, 18.3], [22, 21]);
  }));

test("what is no number, or no picture, gets its cause and no text", () =>
  onNumberView(async (page) => {
    for (const [bytes, cause] of [
      [await printed(page, "Total"), "letters"],
      [await printed(page, ""), "No writing"],
      [[1, 2, 3], "cannot open <b>a</b>.png"],
      [undefined, "not a picture file"],
    ]) {
      await DELIVERIES.drop(page, bytes);
      await shows(page, "#note", cause);
      assert.equal(await textOf(page, "#text"), "");
    }
  }));

test("a phone has the camera and the reading on one screen, either way up", () =>
  onNumberView(async (page) => {
    await page.setInputFiles("#camera", { name: "a.png", mimeType: "image/png", buffer: Buffer.from(await printed(page, "52")) });
    await shows(page, "#text", "52");
    await answered(page);
    for (const [width, height] of [[320, 568], [568, 320]]) {
      await page.setViewportSize({ width, height });
      for (const selector of ["#photograph", "#note"]) {
        const box = await page.locator(selector).boundingBox();
        assert.ok(box.x + box.width <= width && box.y + box.height <= height, selector);
      }
    }
  }, { hasTouch: true, isMobile: true }));
