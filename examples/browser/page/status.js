// The status line: how far the downloads are, and what went wrong.
const STALLED_MILLISECONDS = 10_000;

const line = document.getElementById("status");
const downloads = new Map(); // By path.
const problems = new Set(); // A set, since every model reports the same one if the engine fails.
let isLoading = true;

const megabytes = (sizes) => (sizes.reduce((sum, size) => sum + size, 0) / 1e6).toFixed(1);

function describeLoading() {
  const all = [...downloads.values()];
  const sizes = all.map(({ received, size }) => size ?? received);
  const isSizeKnown = all.every(({ received, size }) => size || !received);
  const total = isSizeKnown ? ` of ${megabytes(sizes)}` : "";
  const stalled = [...downloads.keys()].filter((path) => downloads.get(path).isStalled);
  return [
    `Loading the models… ${megabytes(all.map(({ received }) => received))}${total} MB`,
    ...stalled.map((path) => `${path} has stalled. Wait, or reload.`),
  ];
}

function show() {
  if (!line) return; // The models can also be imported into another page.
  const text = [...(isLoading ? describeLoading() : []), ...problems].join("\n");
  if (text !== line.textContent) line.textContent = text;
  line.classList.toggle("failed", problems.size > 0);
  line.ariaBusy = isLoading; // Or a screen reader would read out every step.
}

/** Record that `received` bytes of a file have come, out of `size` if that is known. */
export function reportProgress(path, received, size) {
  clearTimeout(downloads.get(path)?.timer);
  const download = { received, size, isStalled: false };
  if (received !== size) {
    download.timer = setTimeout(() => {
      download.isStalled = true;
      show();
    }, STALLED_MILLISECONDS);
  }
  downloads.set(path, download);
  show();
}

export function reportProblem(error) {
  console.error(error);
  problems.add(error.message);
  show();
}

/** Show the progress of these promises. One that fails or stalls holds up no other. */
export async function reportLoading(tasks) {
  await Promise.all(tasks.map((task) => task.catch(reportProblem)));
  isLoading = false;
  show();
}
