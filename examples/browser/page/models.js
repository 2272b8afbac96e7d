// Load the models, and run them.
import { openGraph, toTensor } from "./engine.js";
import { fetchJson } from "./files.js";
import { SIDE } from "./mask.js";

/**
 * A function from one image's 784 grey levels to `{ answeredBy, scores, probabilities }`.
 * `answeredBy` is `name`, or for a cascade the name of the member that its gate chose.
 */
export async function loadModel(name) {
  const run = await loadBundle(name);
  return async (levels) => {
    const pixels = Float32Array.from(levels, (level) => level / 255);
    const { answeredBy, tensors } = await run(await toTensor(pixels, [1, 1, SIDE, SIDE]));
    return { answeredBy, scores: [...tensors.scores.data], probabilities: [...tensors.probabilities.data] };
  };
}

/** A function from `images` to `{ answeredBy, tensors }`. It runs the graphs in order, passing tensors by name. */
async function loadBundle(name) {
  const { files, choices } = await fetchJson(`models/${name}/manifest.json`, (manifest) => ({
    files: manifest.graphs.map((graph) => graph.file),
    choices: manifest.switch ? manifest.members : [],
  }));
  const [graphs, [runFirst, runSecond]] = await Promise.all([
    Promise.all(files.map((file) => openGraph(`models/${name}/${file}`))),
    Promise.all(choices.map(loadBundle)),
  ]);

  return async (images) => {
    const tensors = { images };
    // A gate reads the first member's outputs, under names such as `points/features`.
    const first = await runFirst?.(images);
    for (const [key, tensor] of Object.entries(first?.tensors ?? {})) tensors[`${choices[0]}/${key}`] = tensor;
    for (const graph of graphs) Object.assign(tensors, await graph(tensors));
    if (!first) return { answeredBy: name, tensors };
    return tensors.choice.data[0] ? runSecond(images) : first;
  };
}

/** A function from an opaque `ImageData` to `{ text, confidence, status, box }`. A blank has no box. */
export async function loadNumberReader() {
  const graph = await openGraph("models/numbers/model.onnx");
  return async ({ data, width, height }) => {
    const pixels = await toTensor(new Uint8Array(data.buffer), [height, width, 4]);
    const { codes, confidence, status, box } = await graph({ pixels });
    return {
      text: String.fromCharCode(...codes.data.filter(Boolean)),
      confidence: confidence.data[0],
      status: Number(status.data[0]),
      box: box.data.some(Boolean) ? [...box.data] : undefined,
    };
  };
}
