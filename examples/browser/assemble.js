// Copy the page, onnxruntime-web and two bundles into a folder that any static host can serve.
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const ENGINE = ["ort.wasm.min.mjs", "ort-wasm-simd-threaded.mjs", "ort-wasm-simd-threaded.wasm"];

export function assemble(site, bundles = {}) {
  cpSync(here("page"), site, { recursive: true });
  cpSync(here("../../LICENSE"), join(site, "LICENSE"));
  cpSync(here("../../artifacts/README.md"), join(site, "models", "README.md"));
  for (const file of ENGINE) {
    cpSync(here(`node_modules/onnxruntime-web/dist/${file}`), join(site, "engine", file));
  }
  for (const name of ["ensemble", "points"]) {
    const bundle = bundles[name] ?? here(`../../artifacts/${name}`);
    cpSync(bundle, join(site, "models", name), { recursive: true });
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  rmSync(here("dist"), { recursive: true, force: true });
  assemble(here("dist"));
}
