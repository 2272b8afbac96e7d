// Start onnxruntime-web, and open graphs on it.
import { damaged, fetchBytes } from "./files.js";
import { SIDE } from "./mask.js";

const SCRIPT = "engine/ort.wasm.bundle.min.mjs";
const BINARY = "engine/ort-wasm-simd-threaded.wasm";
// The engine starts when it opens its first graph. Only these words tell its failure from the graph's.
const DID_NOT_START = "no available backend";

let loading;

async function loadEngine() {
  if (!globalThis.WebAssembly) throw new Error("The models need WebAssembly, which is off in this browser.");
  const ort = await import(`./${SCRIPT}`).catch((cause) => {
    throw new Error(`${SCRIPT} did not load. The server must have it, and send it as JavaScript.`, { cause });
  });
  ort.env.wasm.numThreads = 1;
  ort.env.wasm.wasmBinary = await fetchBytes(BINARY);
  return ort;
}

/** A function from tensors by name to the outputs, by name, of the graph at `path`. */
export async function openGraph(path) {
  const ort = await (loading ??= loadEngine());
  const session = await ort.InferenceSession.create(await fetchBytes(path)).catch((cause) => {
    if (!String(cause).includes(DID_NOT_START)) throw damaged(path, cause);
    throw new Error(`${BINARY} did not start: it is damaged, or this browser cannot run it.`, { cause });
  });
  return (tensors) => session.run(Object.fromEntries(session.inputNames.map((name) => [name, tensors[name]])));
}

/** The graphs' input, for one image's 784 grey levels. */
export async function toTensor(levels) {
  const ort = await loading;
  const pixels = Float32Array.from(levels, (level) => level / 255);
  return new ort.Tensor(pixels, [1, 1, SIDE, SIDE]);
}
