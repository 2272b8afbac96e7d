// Copy the page, onnxruntime-web and the models into a folder that any static host can serve.
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { link } from "./link.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const manifestOf = (name) => JSON.parse(readFileSync(here(`../../artifacts/${name}/manifest.json`)));
const ENGINE = ["ort.wasm.bundle.min.mjs", "ort-wasm-simd-threaded.wasm"];
const MODELS = ["auto", "ensemble"];

/** Write the whole site into the folder `site`. */
export function assemble(site) {
  cpSync(here("page"), site, { recursive: true });
  cpSync(here("../../LICENSE"), join(site, "LICENSE"));
  cpSync(here("../../artifacts/README.md"), join(site, "models", "README.md"));
  for (const file of ENGINE) {
    cpSync(here(`node_modules/onnxruntime-web/dist/${file}`), join(site, "engine", file));
  }
  for (const name of MODELS) copyModel(site, name);

  const graphs = manifestOf("numbers").graphs.map((graph) => here(`../../artifacts/numbers/${graph.file}`));
  mkdirSync(join(site, "models", "numbers"));
  writeFileSync(join(site, "models", "numbers", "model.onnx"), link(graphs));
}

/** Copy what it takes to run a shipped model: its manifest, its graphs, and any that it switches between. */
function copyModel(site, name) {
  const bundle = here(`../../artifacts/${name}`);
  const manifest = manifestOf(name);
  for (const file of ["manifest.json", ...manifest.graphs.map((graph) => graph.file)]) {
    cpSync(join(bundle, file), join(site, "models", name, file));
  }
  if (manifest.switch) {
    for (const member of manifest.members) copyModel(site, member);
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  rmSync(here("dist"), { recursive: true, force: true });
  assemble(here("dist"));
}
