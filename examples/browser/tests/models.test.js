// The models in Chromium: their answers, the manual's lines, and what a failed load says.
// FUSED_BUNDLE and FUSED_NUMBERS name the bundles that `tenpixels fuse` makes, for the manual's lines.
import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import { test } from "node:test";
import { browser, onPage, site } from "./chromium.js";
import { barsOf, litPixels, loaded, textOf } from "./reading.js";
import { assertClose, assertGolden, assertGoldenNumbers, golden, goldenImages, goldenNumbers } from "./site.js";
import { inRepository, readJson, runModel, samples } from "./site.js";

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
  await context.test("numbers", { skip: !goldenNumbers.length }, () => assertGoldenNumbers(page));
  await page.close();
});

test("auto keeps a mask with points, and passes a dim digit on to digits", async () => {
  const page = await barePage();
  const images = { points: goldenImages[0], digits: samples[5].map((level) => Math.floor(level / 6)) };
  for (const [member, image] of Object.entries(images)) {
    assert.deepEqual(await runModel(page, "auto", [image]), await runModel(page, member, [image]));
  }
  await page.close();
});

test("the cards show the answers to the pixels on show, and whose they are", async () => {
  const shown = [];
  await onPage(async (page) => {
    await page.getByLabel("Sample 5").click();
    for (const isWhole of [false, true]) {
      if (isWhole) await page.locator("#count").press("End");
      const [, member] = (await textOf(page, "#auto")).match(isWhole ? /Answered by (points|digits)/ : /Answered by (points)/);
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

/** A page on which `./manual.js` holds the manual's lines that declare `name`, and exports that. */
async function manualPage(name) {
  const blocks = readFileSync(inRepository("docs/engines.md"), "utf8").matchAll(/^```js\r?\n(.*?)^```/gms);
  const [, lines] = [...blocks].find(([block]) => block.includes(name));
  writeFileSync(join(site.folder, "manual.js"), `${lines}\nexport { ${name} };`);
  // The import map leads where a bundler would: to the package's default for a browser.
  const engine = inRepository("examples/browser/node_modules/onnxruntime-web");
  const entry = readJson(join(engine, "package.json")).exports["."].import.default;
  const page = await barePage(`<script type="importmap">{"imports": {"onnxruntime-web": "${entry}"}}</script>`);
  await page.route("**/dist/*", (route) => route.fulfill({ path: join(engine, new URL(route.request().url()).pathname) }));
  return page;
}

test("the manual's lines read a number", { skip: !process.env.FUSED_NUMBERS }, async () => {
  const page = await manualPage("text");
  cpSync(join(process.env.FUSED_NUMBERS, "model.onnx"), join(site.folder, "reader", "model.onnx"));
  for (const [row, expected] of goldenNumbers.entries()) {
    const text = await page.evaluate(
      async ([png, module]) => {
        const bitmap = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob());
        globalThis.canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
        canvas.getContext("2d").drawImage(bitmap, 0, 0);
        return (await import(module)).text;
      },
      [expected.png, `./manual.js?${row}`],
    );
    assert.equal(text, expected.text);
  }
  await page.close();
});

test("the manual's lines name a digit", async (context) => {
  const page = await manualPage("probabilities");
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
  [{ "samples.json": garbled, "engine/*.wasm": cutOff }, /^(?=.*samples\.json is damaged)(?=.*\.wasm did not arrive)/s, 0],
  [{ "models/digits/*.onnx": garbled }, /^models\/digits\/model\.onnx is damaged[^\n]+$/, 1],
  [{ "models/ensemble/head.onnx": missing }, /^models\/ensemble\/head\.onnx did not load.* 404\.$/, 1],
];

for (const [faults, message, answers] of FAILURES) {
  test(`a failure of ${Object.keys(faults).join(" and ")} is named`, async () => {
    const page = await browser.newPage();
    for (const [path, fault] of Object.entries(faults)) await page.route(site.origin + path, fault);
    await page.goto(site.origin);
    await loaded(page);
    assert.match(await textOf(page, "#status"), message);
    assert.equal((await page.locator(".verdict").allTextContents()).filter(Boolean).length, answers);
    await page.close();
  });
}

test("a stalled download is named, shows how far the rest are, and blocks no other model", async () => {
  const page = await browser.newPage();
  await page.clock.install();
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route("**/models/points/*.onnx", (route) => released.then(() => route.continue()));
  await page.goto(site.origin);
  await page.locator("#ensemble .verdict", { hasText: /\d/ }).waitFor({ state: "attached" });
  await page.clock.fastForward(10_000);
  const progress = /^Loading the models… (\S+) of \1 MB\nmodels\/points\/model\.onnx has stalled/;
  const [, megabytes] = (await textOf(page, "#status")).match(progress);
  assert.ok(megabytes > statSync(join(site.folder, "engine", "ort-wasm-simd-threaded.wasm")).size / 1e6);
  release();
  await page.locator("#status").waitFor({ state: "hidden" });
  assert.match(await textOf(page, "#auto .verdict"), /\d/);
  await page.close();
});
