// Run a bundle on onnxruntime-web: its graphs in order, passing tensors by name.
import * as ort from "./engine/ort.wasm.min.mjs";

ort.env.wasm.numThreads = 1;

/** A function from one image's 784 grey levels to its ten scores and probabilities. */
export async function loadModel(name) {
  const manifest = await (await fetch(`models/${name}/manifest.json`)).json();
  const sessions = [];
  for (const { file } of manifest.graphs) {
    sessions.push(await ort.InferenceSession.create(`models/${name}/${file}`));
  }
  return async (levels) => {
    const pixels = Float32Array.from(levels, (level) => level / 255);
    const tensors = { images: new ort.Tensor(pixels, [1, 1, 28, 28]) };
    for (const session of sessions) {
      const inputs = Object.fromEntries(session.inputNames.map((input) => [input, tensors[input]]));
      Object.assign(tensors, await session.run(inputs));
    }
    return { scores: [...tensors.scores.data], probabilities: [...tensors.probabilities.data] };
  };
}
