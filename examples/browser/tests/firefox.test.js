// A smoke test in headless Firefox. FIREFOX names it, if it is not `firefox` or `firefox-esr` on PATH.
import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import which from "which";
import { serveSite } from "./site.js";
import { visit } from "./smoke.js";

// Puppeteer makes a fresh profile. With these it looks up no name, and so reaches only the test's server.
const OFFLINE = {
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "app.update.auto": false,
  "app.normandy.enabled": false,
  "datareporting.usage.uploadEnabled": false,
  "toolkit.telemetry.enabled": false,
  "toolkit.telemetry.unified": false,
};

function findFirefox() {
  if (process.env.FIREFOX) return which.sync(process.env.FIREFOX);
  return which.sync("firefox-esr", { nothrow: true }) ?? which.sync("firefox");
}

test("both views work in Firefox", async (context) => {
  const site = await serveSite();
  context.after(site.close);
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: findFirefox(),
    defaultViewport: { width: 1120, height: 720 },
    // Optimising the whole engine would take longer than the test.
    extraPrefsFirefox: { ...OFFLINE, "javascript.options.wasm_optimizingjit": false },
  });
  context.after(() => browser.close());
  const [page] = await browser.pages();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await visit(page, site.origin);
  assert.deepEqual(errors, []);
});
