// Read the page as a visitor sees it. These work in every browser.
const PLAIN_TO_SEE = 120; // The least opacity of a lit pixel, of 255. The outline stays under half of it.
// Strokes for the wide pad.
export const FORTY_SEVEN = [[[11, 7], [8, 16], [13, 16]], [[12, 10], [12, 21]], [[14, 7], [18, 7], [15.5, 21]]];

/** A canvas's opacity at the middle of each of its 784 cells. */
const opacities = (page, selector) =>
  page.$eval(selector, (canvas) => {
    const copy = new OffscreenCanvas(28, 28).getContext("2d");
    copy.imageSmoothingEnabled = false;
    copy.drawImage(canvas, 0, 0, 28, 28);
    return [...copy.getImageData(0, 0, 28, 28).data].filter((_, index) => index % 4 === 3);
  });

/** The pixels whose value is over `level`. */
export const pixelsOver = (level, values) => [...values.keys()].filter((pixel) => values[pixel] > level);

export const litPixels = async (page) => pixelsOver(PLAIN_TO_SEE, await opacities(page, "#view"));
export const inkOnPad = async (page) => pixelsOver(0, await opacities(page, "#pad"));

/** Wait until the models have answered what is on show. */
export const answered = (page) =>
  page.evaluate(async () => {
    while (document.querySelector("section[aria-busy=true]")) await new Promise(requestAnimationFrame);
  });

/** Wait until everything has loaded or failed. */
export const loaded = (page) =>
  page.evaluate(async () => {
    const status = document.getElementById("status");
    while (status.textContent.startsWith("Loading")) await new Promise((resolve) => setTimeout(resolve, 20));
  });

export async function textOf(page, selector) {
  await answered(page);
  return page.$eval(selector, (element) => element.innerText);
}

export async function barsOf(page, name) {
  await answered(page);
  return page.$$eval(`#${name} li`, (bars) => bars.map((bar) => Number(bar.style.getPropertyValue("--probability"))));
}

/** The place in the window of a point on a picture, which is given from 0 to 28. */
export async function placeOn(page, selector, [x, y]) {
  const box = await page.$eval(selector, (element) => element.getBoundingClientRect().toJSON());
  return { x: box.x + (x * box.width) / 28, y: box.y + (y * box.height) / 28 };
}

export async function drawWithMouse(page, points) {
  for (const [index, point] of points.entries()) {
    const { x, y } = await placeOn(page, "#pad", point);
    await page.mouse.move(x, y);
    if (index === 0) await page.mouse.down();
  }
  await page.mouse.up();
}

export async function clickInView(page, point) {
  const { x, y } = await placeOn(page, "#view", point);
  await page.mouse.click(x, y);
}
