// Start onnxruntime-web, and open graphs on it.
import { damaged, fetchBytes } from "./files.js";

const SCRIPT = "engine/ort.wasm.bundle.min.mjs";
const BINARY = "engine/ort-wasm-simd-threaded.wasm";
// The engine starts when it opens its first graph. Only these words tell its failure from the graph's.
const DID_NOT_START = "no available backend";

let loading;

async function loadEngine() {
  if (!globalThis.WebAssembly) throw new Error("The models need WebAssembly, which is off in this browser.");
  const script = import(`./${SCRIPT}`).catch((cause) => {
    throw new Error(`${SCRIPT} did not load. The server must have it, and send it as JavaScript.`, { cause });
  });
  const [ort, wasmBinary] = await Promise.all([script, fetchBytes(BINARY)]);
  Object.assign(ort.env.wasm, { numThreads: 1, wasmBinary });
  return ort;
}

/** A function from tensors by name to the outputs, by name, of the graph at `path`. */
export async function openGraph(path) {
  const [ort, graph] = await Promise.all([(loading ??= loadEngine()), fetchBytes(path)]);
  const session = await ort.InferenceSession.create(graph).catch((cause) => {
    if (!String(cause).includes(DID_NOT_START)) throw damaged(path, cause);
    throw new Error(`${BINARY} did not start: it is damaged, or this browser cannot run it.`, { cause });
  });
  return (tensors) => session.run(Object.fromEntries(session.inputNames.map((name) => [name, tensors[name]])));
}

/** A tensor of a typed array's values. */
export async function toTensor(values, shape) {
  const ort = await loading;
  return new ort.Tensor(values, shape);
}
