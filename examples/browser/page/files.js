// Fetch the site's files. Every failure names its file, in words that a visitor can act on.
import { reportProgress } from "./status.js";

/** The error for a file that arrived, but is not what it should be. */
export function damaged(path, cause) {
  return new Error(`${path} is damaged. Reload, or build the site again.`, { cause });
}

/** The content of the file at `path`. */
export async function fetchBytes(path) {
  const interrupted = (cause) => {
    throw new Error(`${path} did not arrive. Check your connection, and reload.`, { cause });
  };
  const chunks = [];
  let received = 0;
  reportProgress(path, received);
  try {
    const response = await fetch(path).catch(interrupted);
    if (!response.ok) throw new Error(`${path} did not load: the server answered ${response.status}.`);
    // For a compressed file, the header does not give the size that arrives here.
    const length = !response.headers.has("Content-Encoding") && Number(response.headers.get("Content-Length"));
    const reader = response.body.getReader();
    for (let chunk; (chunk = (await reader.read().catch(interrupted)).value); ) {
      chunks.push(chunk);
      reportProgress(path, (received += chunk.length), length || undefined);
    }
  } finally {
    reportProgress(path, received, received);
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

/** What `read` makes of the JSON at `path`. If `read` throws, the file counts as damaged. */
export async function fetchJson(path, read) {
  const text = new TextDecoder().decode(await fetchBytes(path));
  try {
    return read(JSON.parse(text));
  } catch (cause) {
    throw damaged(path, cause);
  }
}
