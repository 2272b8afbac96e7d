// Which of a digit's pixels are visible.
export const SIDE = 28;

const BRIGHT = 128; // The masks that the ensemble was fitted on show no fainter pixel.

/** A pixel's [column, row]. */
export const cellOf = (pixel) => [pixel % SIDE, Math.floor(pixel / SIDE)];

export class Mask {
  /**
   * Show `wanted` of the digit's inked pixels; Infinity shows any digit whole.
   * Pixels appear in the order of their random `ranks`. Reusing those keeps the mask steady while one draws.
   */
  constructor(digit, wanted, ranks = Array.from(digit, Math.random)) {
    Object.assign(this, { digit, wanted, ranks });
    const inked = [...digit.keys()].filter((pixel) => digit[pixel] > 0).sort((a, b) => ranks[a] - ranks[b]);
    this.order = [
      ...inked.filter((pixel) => digit[pixel] >= BRIGHT),
      ...inked.filter((pixel) => digit[pixel] < BRIGHT),
    ];
  }

  get count() {
    return Math.min(this.wanted, this.order.length);
  }

  /** The image that the models get. */
  get levels() {
    const visible = new Set(this.order.slice(0, this.count));
    return this.digit.map((level, pixel) => (visible.has(pixel) ? level : 0));
  }

  /** Reveal `target` if it is hidden ink. Otherwise, as a finger often misses, the nearest: bright before faint. */
  reveal(target) {
    const hidden = this.order.slice(this.count);
    if (!hidden.length) return;
    const bright = hidden.filter((pixel) => this.digit[pixel] >= BRIGHT);
    const pixel = hidden.includes(target) ? target : nearest(bright.length ? bright : hidden, target);
    this.order = [...this.order.slice(0, this.count), pixel, ...hidden.filter((other) => other !== pixel)];
    this.wanted = hidden.length > 1 ? this.count + 1 : Infinity;
  }
}

function nearest(pixels, target) {
  const [targetColumn, targetRow] = cellOf(target);
  const distances = pixels.map(cellOf).map(([column, row]) => Math.hypot(column - targetColumn, row - targetRow));
  return pixels[distances.indexOf(Math.min(...distances))];
}
