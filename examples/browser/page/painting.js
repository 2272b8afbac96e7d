// Paint the ten-pixel view's images and answers.
import { cellOf, SIDE } from "./mask.js";

const OUTLINE_OPACITY = 0.2;
const LEAST_LIT_OPACITY = 0.5; // At its own level, a stroke's fringe would look as if it were hidden.
const MADE_FOR = { points: "masks", digits: "whole digits" };

/** Paint each inked pixel, with an opacity from `least` to `most` by its level. */
function paintPixels(canvas, levels, { colour = "white", least = 0, most = 1, gap = 0 } = {}) {
  const context = canvas.getContext("2d");
  const size = canvas.width / SIDE;
  context.fillStyle = colour;
  levels.forEach((level, pixel) => {
    if (!level) return;
    context.globalAlpha = least + ((most - least) * level) / 255;
    const [column, row] = cellOf(pixel);
    context.fillRect(column * size + gap, row * size + gap, size - 2 * gap, size - 2 * gap);
  });
}

export function showDigit(canvas, digit) {
  canvas.getContext("2d").reset();
  paintPixels(canvas, digit);
}

export function showMask(canvas, mask) {
  canvas.getContext("2d").reset();
  paintPixels(canvas, mask.digit, { colour: "#9ab4ff", most: OUTLINE_OPACITY, gap: 1 });
  paintPixels(canvas, mask.levels, { least: LEAST_LIT_OPACITY, gap: 1 });
}

/** Fill a model's card with its answer. Without one, the card is left empty. */
export function showAnswer(card, { answeredBy, probabilities } = {}) {
  const note = card.querySelector(".answered-by");
  if (note) note.textContent = answeredBy ? `Answered by ${answeredBy}, the model for ${MADE_FOR[answeredBy]}` : "";
  const bars = card.querySelector(".bars");
  const best = probabilities?.indexOf(Math.max(...probabilities));
  card.querySelector(".verdict").value = best ?? "";
  for (let digit = 0; digit < 10; digit++) {
    if (!bars.children[digit]) bars.append(document.querySelector("#bar").content.cloneNode(true));
    const bar = bars.children[digit];
    const probability = probabilities?.[digit] ?? 0;
    bar.classList.toggle("best", digit === best);
    bar.style.setProperty("--probability", probability);
    bar.querySelector("b").textContent = digit;
    bar.querySelector(".percent").textContent = probabilities ? `${Math.round(100 * probability)}%` : "";
  }
}
