// Turn a visitor's picture file into the pixels that the model takes.
const MOST_PIXELS = 4e6; // A larger photograph is scaled down, or reading it would freeze the page.

export const pixelsOf = (canvas) => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);

/** An upright, opaque canvas of the picture in `file`. */
export async function decodePicture(file) {
  if (!file) throw new Error("That is not a picture file. Save or copy the picture itself, and try again.");
  const bitmap = await createImageBitmap(file).catch((cause) => {
    throw new Error(`This browser cannot open ${file.name} as a picture. Try a PNG or a JPEG.`, { cause });
  });
  const scale = Math.min(Math.sqrt(MOST_PIXELS / (bitmap.width * bitmap.height)), 1);
  const canvas = new OffscreenCanvas(Math.ceil(scale * bitmap.width), Math.ceil(scale * bitmap.height));
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();

  // Transparency is backed by black or by white, whichever the ink shows against.
  context.globalCompositeOperation = "destination-over";
  context.fillStyle = isLight(pixelsOf(canvas).data) ? "black" : "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  return canvas;
}

/** Whether the mean of RGBA pixels, weighted by their opacity, is above mid-grey. */
function isLight(rgba) {
  let balance = 0;
  for (let red = 0; red < rgba.length; red += 4) {
    balance += ((rgba[red] + rgba[red + 1] + rgba[red + 2]) / 3 - 127.5) * rgba[red + 3];
  }
  return balance > 0;
}
