// Which of a digit's pixels are visible.
export const SIDE = 28;

export class Mask {
  /** With the same `luck`, a digit that is still being drawn keeps most of its mask. */
  constructor(digit, wanted, luck = Array.from(digit, Math.random)) {
    Object.assign(this, { digit, wanted, luck });
    // Bright pixels come first, as in the masks that the ensemble was fitted on.
    this.order = [...digit.keys()]
      .filter((pixel) => digit[pixel] > 0)
      .map((pixel) => ({ pixel, rank: luck[pixel] + (digit[pixel] > 127 ? 0 : 1) }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ pixel }) => pixel);
  }

  get count() {
    return Math.min(this.wanted, this.order.length);
  }

  /** The image that the models get. */
  get levels() {
    const visible = new Set(this.order.slice(0, this.count));
    return this.digit.map((level, pixel) => (visible.has(pixel) ? level : 0));
  }

  /** Reveal the hidden ink nearest to a point, since a finger is wider than a pixel. */
  revealNear([x, y]) {
    const distances = this.order
      .slice(this.count)
      .map((pixel) => Math.hypot((pixel % SIDE) + 0.5 - x, Math.floor(pixel / SIDE) + 0.5 - y));
    if (!distances.length) return;
    const count = this.count;
    const [pixel] = this.order.splice(count + distances.indexOf(Math.min(...distances)), 1);
    this.order.splice(count, 0, pixel);
    this.wanted = count + 1;
  }
}
