// Limit how often the models run.

/**
 * A function that asks for a run of the async `task`. However often it is called, the task starts at
 * most once a frame, and never before its last run has ended. `region` is marked busy meanwhile.
 */
export function oncePerFrame(region, task) {
  let isWanted = false;
  let running;

  async function runWhileWanted() {
    region.ariaBusy = true;
    while (isWanted) {
      await new Promise(requestAnimationFrame);
      await new Promise((resolve) => setTimeout(resolve)); // Let that frame be painted first.
      isWanted = false;
      await task().catch(console.error);
    }
    region.ariaBusy = false;
    running = undefined;
  }

  return () => {
    isWanted = true;
    return (running ??= runWhileWanted());
  };
}
