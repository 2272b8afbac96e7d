// Which of a digit's pixels are visible.
export const SIDE = 28;

const BRIGHT = 128; // The masks that the ensemble was fitted on show no fainter pixel.

/** A pixel's [column, row]. */
export const cellOf = (pixel) => [pixel % SIDE, Math.floor(pixel / SIDE)];

export class Mask {
  /**
   * Show `wanted` of the digit's inked pixels; Infinity shows any digit whole.
   * With the same `luck`, a digit that is still being drawn keeps most of its mask.
   */
  constructor(digit, wanted, luck = Array.from(digit, Math.random)) {
    Object.assign(this, { digit, wanted, luck });
    const inked = [...digit.keys()].filter((pixel) => digit[pixel] > 0).sort((a, b) => luck[a] - luck[b]);
    this.order = [
      ...inked.filter((pixel) => digit[pixel] >= BRIGHT),
      ...inked.filter((pixel) => digit[pixel] < BRIGHT),
    ];
  }

  get count() {
    return Math.min(this.wanted, this.order.length);
  }

  /** Whoever asks for all of this digit will want all of the next, however large. */
  set count(count) {
    this.wanted = count < this.order.length ? count : Infinity;
  }

  /** The image that the models get. */
  get levels() {
    const visible = new Set(this.order.slice(0, this.count));
    return this.digit.map((level, pixel) => (visible.has(pixel) ? level : 0));
  }

  /** Reveal `target` if it is hidden ink. A finger often misses, so else reveal the nearest, bright before faint. */
  reveal(target) {
    const hidden = this.order.slice(this.count);
    if (!hidden.length) return;
    const bright = hidden.filter((pixel) => this.digit[pixel] >= BRIGHT);
    const pixel = hidden.includes(target) ? target : nearest(bright.length ? bright : hidden, target);
    this.order = [...this.order.slice(0, this.count), pixel, ...hidden.filter((other) => other !== pixel)];
    this.count += 1;
  }
}

function nearest(pixels, target) {
  const [targetColumn, targetRow] = cellOf(target);
  const distances = pixels.map(cellOf).map(([column, row]) => Math.hypot(column - targetColumn, row - targetRow));
  return pixels[distances.indexOf(Math.min(...distances))];
}
