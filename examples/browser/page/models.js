// Run a bundle on onnxruntime-web: its graphs in order, passing tensors by name.

export async function fetchJson(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${path}`);
  return response.json();
}

/** A function from one image's 784 grey levels to its ten scores and probabilities. */
export async function loadModel(name) {
  const ort = await import("./engine/ort.wasm.min.mjs");
  ort.env.wasm.numThreads = 1;
  const manifest = await fetchJson(`models/${name}/manifest.json`);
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
