// Turn pen strokes into a digit placed as MNIST's are.
import { SIDE } from "./mask.js";
import { paintStrokes } from "./pad.js";

const BOX = 20; // MNIST fits a digit into this square, then centres its mass.
export const PEN = 2.4;

/** Strokes are lists of [x, y], from 0 to 28. */
export function showStrokes(canvas, strokes) {
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(canvas.width / SIDE, canvas.height / SIDE);
  paintStrokes(context, strokes, PEN);
}

/** The 784 grey levels of the fitted, centred drawing. */
export function toDigit(strokes) {
  const canvas = new OffscreenCanvas(SIDE, SIDE);
  const context = canvas.getContext("2d", { willReadFrequently: true });
  const axes = [0, 1].map((axis) => strokes.flat().map((point) => point[axis]));
  const bounds = axes.map((values) => [Math.min(...values), Math.max(...values)]);
  const scale = (BOX - PEN) / Math.max(...bounds.map(([low, high]) => high - low), PEN);
  const render = (offset) => {
    const place = (point) => point.map((value, axis) => scale * value + offset[axis]);
    showStrokes(canvas, strokes.map((stroke) => stroke.map(place)));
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
