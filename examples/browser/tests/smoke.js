// A short visit to both views, for the browsers other than Chromium.
import assert from "node:assert/strict";
import { answered, clickInView, drawWithMouse, inkOnPad, litPixels, loaded, FORTY_SEVEN, textOf } from "./reading.js";
import { assertGolden, assertGoldenNumbers, golden } from "./site.js";

export async function visit(page, origin) {
  await page.goto(origin);
  await loaded(page);
  await drawWithMouse(page, [[6, 6], [22, 6], [12, 24]]);
  await clickInView(page, [2, 14]);
  assert.equal((await litPixels(page)).length, 11);
  assert.match(await textOf(page, "#auto"), /Answered by points/);
  await page.$eval("#count", (slider) => slider.focus());
  await page.keyboard.press("End");
  assert.match(await textOf(page, "#auto"), /Answered by (points|digits)/);
  assert.match(await textOf(page, "#ensemble .verdict"), /^\d$/);
  await page.$eval("#clear", (button) => button.click());
  assert.deepEqual(await inkOnPad(page), []);
  await answered(page);
  for (const name of golden.models) await assertGolden(page, name);

  await page.goto(`${origin}number.html`);
  await loaded(page);
  for (const stroke of FORTY_SEVEN) await drawWithMouse(page, stroke);
  assert.equal(await textOf(page, "#text"), "47");
  await assertGoldenNumbers(page);
}
