// The drawing pad: it holds a sample or strokes, and remembers what it held before.
import { paintStrokes, toDigit } from "./drawing.js";
import { SIDE } from "./mask.js";
import { pointOf, showDigit } from "./views.js";

// A finger is resting, and draws nothing, until it moves further than this or lifts sooner than this.
const RESTING_CELLS = 1.5;
const TAP_MILLISECONDS = 250;

export class Pad {
  /** The sample on show, if there is one. */
  sample;
  #strokes = [];
  #history = [];
  #presses = new Map(); // By pointer, since several fingers may be down.
  #canvas;
  #onChange;

  constructor(canvas, onChange) {
    this.#canvas = canvas;
    this.#onChange = onChange;
    canvas.onpointerdown = (event) => this.#press(event);
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = (event) => this.#lift(event);
    canvas.onpointercancel = (event) => this.#presses.delete(event.pointerId);
    // Else Chromium takes a quick stroke for a fling, and spends the next tap on stopping it.
    canvas.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
  }

  /** Its 784 grey levels. */
  get digit() {
    if (this.#strokes.length) return toDigit(this.#strokes);
    return this.sample ?? new Uint8Array(SIDE * SIDE);
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  /** Start on this sample, unless the visitor has already begun. */
  openOn(sample) {
    if (!this.canUndo) this.#hold({ sample, strokes: [] });
  }

  pick(sample) {
    if (sample !== this.sample) this.#remember();
    this.#hold({ sample, strokes: [] });
  }

  clear() {
    if (this.sample || this.#strokes.length) this.#remember();
    this.#hold({ strokes: [] });
  }

  /** Take back the last stroke, pick or clearing. */
  undo() {
    if (this.canUndo) this.#hold(this.#history.pop());
  }

  #remember() {
    this.#history.push({ sample: this.sample, strokes: this.#strokes });
  }

  #hold({ sample, strokes }) {
    this.sample = sample;
    this.#strokes = strokes;
    this.#changed();
  }

  #changed() {
    if (this.sample) showDigit(this.#canvas, this.sample);
    else paintStrokes(this.#canvas, this.#strokes);
    this.#onChange();
  }

  #press(event) {
    if (event.button) return;
    this.#canvas.setPointerCapture(event.pointerId);
    const [x, y] = pointOf(event);
    const points = [[x, y], [x + 0.01, y]]; // A line of no length would leave no dot.
    const press = { points, time: event.timeStamp, isDrawing: false };
    this.#presses.set(event.pointerId, press);
    if (event.pointerType !== "touch") this.#beginStroke(press);
  }

  #move(event) {
    const press = this.#presses.get(event.pointerId);
    if (!press) return;
    const [x, y] = pointOf(event);
    const [firstX, firstY] = press.points[0];
    press.points.push([x, y]);
    if (press.isDrawing) this.#changed();
    else if (Math.hypot(x - firstX, y - firstY) > RESTING_CELLS) this.#beginStroke(press);
  }

  #lift(event) {
    const press = this.#presses.get(event.pointerId);
    if (!press) return;
    this.#presses.delete(event.pointerId);
    if (!press.isDrawing && event.timeStamp - press.time < TAP_MILLISECONDS) this.#beginStroke(press);
  }

  #beginStroke(press) {
    press.isDrawing = true;
    this.#remember();
    this.#hold({ strokes: [...this.#strokes, press.points] });
  }
}
