// Draw images and answers.
import { SIDE } from "./mask.js";

const OUTLINE = 0.16;

function paintPixels(canvas, levels, colour, opacity = 1, gap = 0) {
  const context = canvas.getContext("2d");
  const size = canvas.width / SIDE;
  context.fillStyle = colour;
  levels.forEach((level, pixel) => {
    context.globalAlpha = (opacity * level) / 255;
    const [x, y] = [pixel % SIDE, Math.floor(pixel / SIDE)];
    context.fillRect(x * size + gap, y * size + gap, size - 2 * gap, size - 2 * gap);
  });
}

export function showDigit(canvas, digit) {
  canvas.getContext("2d").reset();
  paintPixels(canvas, digit, "white");
}

export function showMask(canvas, mask) {
  canvas.getContext("2d").reset();
  paintPixels(canvas, mask.digit, "#9ab4ff", OUTLINE, 1);
  paintPixels(canvas, mask.levels, "white", 1, 1);
}

/** Without probabilities, the card is left empty. */
export function showAnswer(card, probabilities) {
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
