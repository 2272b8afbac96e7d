// Load the models, and run them.
import { openGraph, toTensor } from "./engine.js";
import { fetchJson } from "./files.js";
import { SIDE } from "./mask.js";

/**
 * A function from one image's 784 grey levels to `{ answeredBy, scores, probabilities }`.
 * It runs a bundle's graphs in order, passing tensors by name.
 * `answeredBy` is `name`, or for a switch the name of the member that it chose.
 */
export async function loadModel(name) {
  const { files, choices } = await fetchJson(`models/${name}/manifest.json`, (manifest) => ({
    files: manifest.graphs.map((graph) => graph.file),
    choices: manifest.switch ? manifest.members : [],
  }));
  const [graphs, members] = await Promise.all([
    Promise.all(files.map((file) => openGraph(`models/${name}/${file}`))),
    Promise.all(choices.map(loadModel)),
  ]);

  return async (levels) => {
    const pixels = Float32Array.from(levels, (level) => level / 255);
    const tensors = { images: await toTensor(pixels, [1, 1, SIDE, SIDE]) };
    for (const graph of graphs) Object.assign(tensors, await graph(tensors));
    if (members.length) {
      const [choice] = tensors.choice.data;
      return members[choice](levels);
    }
    return { answeredBy: name, scores: [...tensors.scores.data], probabilities: [...tensors.probabilities.data] };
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
