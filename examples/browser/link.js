// Make the one graph that reads a number, as `tenpixels fuse numbers` does, but without Python.
// pipeline.onnx has the logic and no weights. It calls the bundle's graphs as ONNX functions.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import schema from "./node_modules/onnxruntime-web/lib/onnxjs/ort-schema/protobuf/onnx.js";

const { AttributeProto, ModelProto } = schema.onnx;
const readModel = (path) => ModelProto.decode(readFileSync(path));
const namesOf = (tensors) => tensors.map((tensor) => tensor.name);

function asFunction(path) {
  const { graph, opsetImport } = readModel(path);
  // A function has no initializers.
  const weights = graph.initializer.map((tensor) => ({
    opType: "Constant",
    output: [tensor.name],
    attribute: [{ name: "value", type: AttributeProto.AttributeType.TENSOR, t: tensor }],
  }));
  return {
    domain: "bundle",
    name: basename(path, ".onnx"),
    input: namesOf(graph.input),
    output: namesOf(graph.output),
    node: [...weights, ...graph.node],
    opsetImport,
  };
}

/** The bytes of the pipeline, with the graphs at `paths` as its functions. */
export function link(paths) {
  const pipeline = readModel(new URL("pipeline.onnx", import.meta.url));
  pipeline.functions = paths.map(asFunction);
  return ModelProto.encode(pipeline).finish();
}
