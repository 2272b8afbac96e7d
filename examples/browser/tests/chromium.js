// One headless Chromium for the tests of a file. CHROMIUM names it, if it is not `chromium` on PATH.
import assert from "node:assert/strict";
import { after } from "node:test";
import { chromium } from "playwright-core";
import which from "which";
import { serveSite } from "./site.js";

export const browser = await chromium.launch({
  executablePath: which.sync(process.env.CHROMIUM ?? "chromium"),
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--js-flags=--liftoff-only", // Optimising the engine would take longer than the tests.
  ],
});
export const site = await serveSite();

after(async () => {
  await browser.close();
  site.close();
});

/** Make the page's masks the same in every run. */
function seedRandom() {
  let state = 1;
  Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;
}

/** Run `use` on the loaded page, and check that it raises nothing, and sends nothing once loaded. */
export async function onPage(use, device = {}, view = "") {
  const page = await browser.newPage(device);
  const [requests, errors] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.addInitScript(seedRandom);
  await page.goto(site.origin + view);
  await page.locator("#status").waitFor({ state: "hidden" });
  const whileLoading = requests.splice(0);
  assert.deepEqual(whileLoading.filter((url) => !url.startsWith(site.origin)), []);
  await use(page);
  assert.deepEqual({ errors, requests }, { errors: [], requests: [] });
  await page.close();
}
