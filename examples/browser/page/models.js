// Run a bundle: its graphs in order, passing tensors by name.
import { openGraph, toTensor } from "./engine.js";
import { fetchJson } from "./files.js";

/**
 * A function from one image's 784 grey levels to `{ answeredBy, scores, probabilities }`.
 * `answeredBy` is `name`, or for a switch the name of the member that it chose.
 */
export async function loadModel(name) {
  const { files, choices } = await fetchJson(`models/${name}/manifest.json`, (manifest) => ({
    files: manifest.graphs.map((graph) => graph.file),
    choices: manifest.switch ? manifest.members : [],
  }));
  const graphs = [];
  for (const file of files) graphs.push(await openGraph(`models/${name}/${file}`));
  const members = [];
  for (const choice of choices) members.push(await loadModel(choice));

  return async (levels) => {
    const tensors = { images: await toTensor(levels) };
    for (const graph of graphs) Object.assign(tensors, await graph(tensors));
    if (members.length) {
      const [choice] = tensors.choice.data;
      return members[choice](levels);
    }
    return { answeredBy: name, scores: [...tensors.scores.data], probabilities: [...tensors.probabilities.data] };
  };
}
