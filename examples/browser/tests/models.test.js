// The models in Chromium: their answers, the manual's lines, and what a failed load says.
// FUSED_BUNDLE names a fused ensemble, for the manual's lines to run as well as the models of one graph.
import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import { test } from "node:test";
import { browser, onPage, site } from "./chromium.js";
import { barsOf, litPixels, textOf } from "./reading.js";
import { assertClose, assertGolden, golden, goldenImages, inRepository, readJson, runModel, samples } from "./site.js";

/** A page of the site's origin that holds only `html`. */
async function barePage(html = "") {
  writeFileSync(join(site.folder, "bare.html"), `<!doctype html>${html}`);
  const page = await browser.newPage();
  await page.goto(`${site.origin}bare.html`);
  return page;
}

test("the site holds each graph once, and no fingerprints", () => {
  const files = readdirSync(join(site.folder, "models"), { recursive: true });
  assert.deepEqual(new Set(files.map(extname)), new Set(["", ".json", ".md", ".onnx"]));
  const graphs = files.filter((file) => extname(file) === ".onnx");
  const contents = graphs.map((file) => readFileSync(join(site.folder, "models", file), "latin1"));
  assert.equal(new Set(contents).size, graphs.length);
});

test("every model matches the golden file", async (context) => {
  const page = await barePage();
  for (const name of golden.models) await context.test(name, () => assertGolden(page, name));
  await page.close();
});

test("the cards show the answers to the pixels on show, and whose they are", async () => {
  const shown = [];
  await onPage(async (page) => {
    await page.getByLabel("Sample 5").click();
    for (const member of ["points", "digits"]) {
      if (member === "digits") await page.locator("#count").press("End");
      assert.match(await textOf(page, "#auto"), new RegExp(`Answered by ${member}`));
      const lit = await litPixels(page);
      const image = samples[5].map((level, pixel) => (lit.includes(pixel) ? level : 0));
      shown.push([member, image, await barsOf(page, "auto")], ["ensemble", image, await barsOf(page, "ensemble")]);
    }
  });
  const page = await barePage();
  for (const [name, image, bars] of shown) {
    const [{ probabilities }] = await runModel(page, name, [image]);
    assertClose(bars, probabilities);
  }
  await page.close();
});

test("the manual's lines run as they stand", async (context) => {
  const [, lines] = readFileSync(inRepository("docs/engines.md"), "utf8").match(/^```js\r?\n(.*?)^```/ms);
  writeFileSync(join(site.folder, "manual.js"), `${lines}\nexport { probabilities };`);
  // The import map leads where a bundler would: to the package's default for a browser.
  const engine = inRepository("examples/browser/node_modules/onnxruntime-web");
  const entry = readJson(join(engine, "package.json")).exports["."].import.default;
  const page = await barePage(`<script type="importmap">{"imports": {"onnxruntime-web": "${entry}"}}</script>`);
  await page.route("**/dist/*", (route) => route.fulfill({ path: join(engine, new URL(route.request().url()).pathname) }));

  const bundles = {
    ensemble: process.env.FUSED_BUNDLE,
    points: inRepository("artifacts/points"),
    digits: inRepository("artifacts/digits"),
  };
  for (const name of golden.models.filter((name) => bundles[name])) {
    await context.test(name, async () => {
      cpSync(join(bundles[name], "model.onnx"), join(site.folder, "fused", "model.onnx"));
      for (const row of [0, golden.cases.length - 1]) {
        const probabilities = await page.evaluate(
          async ([levels, module]) => {
            globalThis.pixels = Float32Array.from(levels, (level) => level / 255);
            return [...(await import(module)).probabilities.data];
          },
          [goldenImages[row], `./manual.js?${name}-${row}`], // A module runs once for each address.
        );
        assertClose(probabilities, golden.cases[row][name].probabilities);
      }
    });
  }
  await page.close();
});

const missing = (route) => route.fulfill({ status: 404 });
const garbled = (route) => route.fulfill({ contentType: "text/html", body: "<!doctype html>" });
const cutOff = (route) => route.abort();

// Which files fail and how, what the page must say, and how many models must still answer.
const FAILURES = [
  [{ "pad.js": missing }, /^The page's scripts did not load/, 0],
  [{ "engine/*.mjs": garbled }, /^engine\/\S+\.mjs did not load[^\n]+$/, 0],
  [{ "engine/*.wasm": garbled }, /^engine\/\S+\.wasm did not start[^\n]+$/, 0],
  [{ "samples.json": garbled, "engine/*.wasm": cutOff }, /^samples\.json is damaged.*\n\S+\.wasm did not arrive/, 0],
  [{ "models/digits/*.onnx": garbled }, /^models\/digits\/model\.onnx is damaged[^\n]+$/, 1],
  [{ "models/ensemble/head.onnx": missing }, /^models\/ensemble\/head\.onnx did not load.* 404\.$/, 1],
];

for (const [faults, message, answers] of FAILURES) {
  test(`a failure of ${Object.keys(faults).join(" and ")} is named`, async () => {
    const page = await browser.newPage();
    for (const [path, fault] of Object.entries(faults)) await page.route(site.origin + path, fault);
    await page.goto(site.origin);
    await page.getByText("Loading the models").waitFor({ state: "hidden" });
    assert.match(await textOf(page, "#status"), message);
    assert.equal((await page.locator(".verdict").allTextContents()).filter(Boolean).length, answers);
    await page.close();
  });
}
