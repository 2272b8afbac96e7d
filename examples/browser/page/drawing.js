// Turn pen strokes into a digit placed as MNIST's are.
import { SIDE } from "./mask.js";

const BOX = 20; // MNIST fits a digit into this square, then centres its mass.
const PEN = 2.4;

/** Strokes are lists of [x, y], from 0 to 28. The pen keeps its width at any `scale`. */
export function paintStrokes(canvas, strokes, scale = 1, [left, top] = [0, 0]) {
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(canvas.width / SIDE, canvas.height / SIDE);
  Object.assign(pen, { strokeStyle: "white", lineWidth: PEN, lineCap: "round", lineJoin: "round" });
  for (const stroke of strokes) {
    pen.beginPath();
    for (const [x, y] of stroke) pen.lineTo(x * scale + left, y * scale + top);
    pen.stroke();
  }
}

/** The 784 grey levels of the fitted, centred drawing. */
export function toDigit(strokes) {
  const canvas = new OffscreenCanvas(SIDE, SIDE);
  const context = canvas.getContext("2d", { willReadFrequently: true });
  const axes = [0, 1].map((axis) => strokes.flat().map((point) => point[axis]));
  const bounds = axes.map((values) => [Math.min(...values), Math.max(...values)]);
  const scale = (BOX - PEN) / Math.max(...bounds.map(([low, high]) => high - low), PEN);
  const render = (offset) => {
    paintStrokes(canvas, strokes, scale, offset);
    const { data } = context.getImageData(0, 0, SIDE, SIDE);
    return Uint8Array.from({ length: SIDE * SIDE }, (_, pixel) => data[4 * pixel + 3]);
  };
  const boxed = bounds.map(([low, high]) => SIDE / 2 - (scale * (low + high)) / 2);
  const centre = centreOfMass(render(boxed));
  return render(boxed.map((offset, axis) => offset + SIDE / 2 - centre[axis]));
}

function centreOfMass(levels) {
  const sum = (weight) => levels.reduce((total, level, pixel) => total + level * weight(pixel), 0);
  const mass = sum(() => 1) || 1;
  return [sum((pixel) => pixel % SIDE) / mass, sum((pixel) => Math.floor(pixel / SIDE)) / mass];
}
