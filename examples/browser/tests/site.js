// The assembled site on a loopback server, and the answers that any browser must give on it.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import sirv from "sirv";
import { assemble } from "../assemble.js";

const TOLERANCE = 1e-3;

export const inRepository = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
export const readJson = (path) => JSON.parse(readFileSync(path));

export const samples = readJson(inRepository("examples/browser/page/samples.json")).digits.map((text) => [
  ...Buffer.from(text, "base64"),
]);
export const golden = readJson(inRepository("tests/data/golden.json"));
export const goldenImages = golden.cases.map(({ pixels, levels }) =>
  Array.from({ length: 784 }, (_, pixel) => levels[pixels.indexOf(pixel)] ?? 0),
);

// GOLDEN_NUMBERS names a JSON file of PNG pictures and NumberReader's readings, which the Python tests write.
export const goldenNumbers = process.env.GOLDEN_NUMBERS ? readJson(process.env.GOLDEN_NUMBERS) : [];

/** Assemble the site in a new folder, and serve whatever that holds until `close`. */
export async function serveSite() {
  const folder = mkdtempSync(join(tmpdir(), "tenpixels-"));
  assemble(folder);
  const server = createServer(sirv(folder, { dev: true })).listen(0, "127.0.0.1");
  await once(server, "listening");
  const close = () => {
    server.close();
    rmSync(folder, { recursive: true });
  };
  return { folder, origin: `http://127.0.0.1:${server.address().port}/`, close };
}

/** What the page's own code makes of each image, with the model in `models/<name>`. */
export const runModel = (page, name, images) =>
  page.evaluate(
    async ([name, images]) => {
      const model = await (await import(`${location.origin}/models.js`)).loadModel(name);
      const results = [];
      for (const image of images) results.push(await model(image));
      return results;
    },
    [name, images],
  );

export function assertClose(actual, expected, tolerance = TOLERANCE) {
  assert.equal(actual.length, expected.length);
  const isClose = (value, index) => Math.abs(value - expected[index]) < tolerance;
  assert.ok(actual.every(isClose), `${actual} is not ${expected}`);
}

export async function assertGolden(page, name) {
  const results = await runModel(page, name, goldenImages);
  golden.cases.forEach((expected, row) => {
    assertClose(results[row].scores, expected[name].scores);
    assertClose(results[row].probabilities, expected[name].probabilities);
  });
}

/** The page's own code must read each golden picture as NumberReader does. */
export async function assertGoldenNumbers(page) {
  const readings = await page.evaluate(
    async (files) => {
      const read = await (await import(`${location.origin}/models.js`)).loadNumberReader();
      const { decodePicture, pixelsOf } = await import(`${location.origin}/pictures.js`);
      const readings = [];
      for (const file of files) {
        const bytes = Uint8Array.from(atob(file), (character) => character.charCodeAt(0));
        readings.push(await read(pixelsOf(await decodePicture(new Blob([bytes])))));
      }
      return readings;
    },
    goldenNumbers.map(({ png }) => png),
  );
  goldenNumbers.forEach((expected, row) => {
    const { text, status, confidence, box } = readings[row];
    assert.deepEqual([text, status], [expected.text, expected.status]);
    assertClose([confidence], [expected.confidence], 0.02);
    assertClose(box ?? [0, 0, 0, 0], expected.box, 0.6);
  });
}
