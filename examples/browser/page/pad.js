// A drawing pad with undo. It holds either strokes or an image, such as a sample or a photograph.

// A finger counts as resting, and draws nothing, until it moves further or lifts sooner than this.
const RESTING_PIXELS = 10;
const TAP_MILLISECONDS = 250;

export class Pad {
  image;
  /** Lists of [x, y], in the units of `size`. */
  strokes = [];
  #history = [];
  #presses = new Map(); // By pointer, since several fingers may be down.
  #canvas;
  #options;

  /**
   * `size` is the pad's [width, height], and `pen` the width of its lines, in any one unit.
   * With `keepsImageOnTap`, only a stroke, and no tap, replaces an image.
   * `onChange` must paint it. After an undo, it gets what `snapshot` gave before the undone step.
   */
  constructor(canvas, options) {
    this.#canvas = canvas;
    this.#options = options;
    canvas.onpointerdown = (event) => this.#press(event);
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.#lift(event);
    // Otherwise Chromium takes a quick stroke for a fling, and uses the next tap to stop it.
    canvas.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });

    document.getElementById("clear").onclick = () => this.#clear();
    document.getElementById("undo").onclick = () => this.#undo();
    document.onkeydown = (event) => {
      if (event.key.toLowerCase() !== "z" || event.shiftKey || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.#undo();
    };
  }

  get isEmpty() {
    return !this.image && !this.strokes.length;
  }

  get #ignoresTaps() {
    return this.#options.keepsImageOnTap && this.image;
  }

  /** Whether a stroke is under way. */
  get isDrawing() {
    return [...this.#presses.values()].some((press) => press.isDrawing);
  }

  /** Start with this image, unless the visitor has already begun. */
  startWith(image) {
    if (!this.#history.length) this.#set({ image });
  }

  show(image) {
    if (image !== this.image) this.#remember();
    this.#set({ image });
  }

  #clear() {
    if (!this.isEmpty) this.#remember();
    this.#set({});
  }

  #undo() {
    if (this.#history.length) this.#set(this.#history.pop());
  }

  #remember() {
    this.#history.push({ image: this.image, strokes: this.strokes, snapshot: this.#options.snapshot?.() });
  }

  #set({ image, strokes = [], snapshot }) {
    Object.assign(this, { image, strokes });
    document.getElementById("undo").disabled = !this.#history.length;
    this.#options.onChange(snapshot);
  }

  /** A pointer that leaves the pad draws along its edge, so that no ink is out of sight. */
  #pointOf({ clientX, clientY }) {
    const { left, top, width, height } = this.#canvas.getBoundingClientRect();
    const { size, pen } = this.#options;
    return [(clientX - left) / width, (clientY - top) / height].map((fraction, axis) =>
      Math.min(Math.max(fraction * size[axis], pen / 2), size[axis] - pen / 2),
    );
  }

  #press(event) {
    if (event.button) return;
    this.#canvas.setPointerCapture(event.pointerId);
    const [x, y] = this.#pointOf(event);
    const points = [[x, y], [x + 0.01, y]]; // A line of no length would leave no dot.
    const press = { points, start: event, isDrawing: false };
    this.#presses.set(event.pointerId, press);
    if (event.pointerType !== "touch" && !this.#ignoresTaps) this.#beginStroke(press);
  }

  #move(event) {
    const press = this.#presses.get(event.pointerId);
    if (!press) return;
    // A busy browser merges many moves into one event. Without them, a curve would be a polygon.
    const merged = event.getCoalescedEvents?.() ?? [];
    const moves = merged.length ? merged : [event];
    press.points.push(...moves.map((move) => this.#pointOf(move)));
    const distance = ({ clientX, clientY }) => Math.hypot(clientX - press.start.clientX, clientY - press.start.clientY);
    if (press.isDrawing) this.#options.onChange();
    else if (moves.some((move) => distance(move) > RESTING_PIXELS)) this.#beginStroke(press);
  }

  #lift(event) {
    const press = this.#presses.get(event.pointerId);
    if (!press) return;
    this.#presses.delete(event.pointerId);
    const isTap = event.type === "pointerup" && event.timeStamp - press.start.timeStamp < TAP_MILLISECONDS;
    if (press.isDrawing) this.#options.onStrokeEnd?.();
    else if (isTap && !this.#ignoresTaps) this.#beginStroke(press);
  }

  #beginStroke(press) {
    press.isDrawing = true;
    this.#remember();
    this.#set({ strokes: [...this.strokes, press.points] });
  }
}

/** Paint strokes in white, on a context whose unit is theirs. */
export function paintStrokes(context, strokes, pen) {
  Object.assign(context, { strokeStyle: "white", lineWidth: pen, lineCap: "round", lineJoin: "round" });
  for (const stroke of strokes) {
    context.beginPath();
    for (const [x, y] of stroke) context.lineTo(x, y);
    context.stroke();
  }
}
