// Choose a pixel of a picture: by pointing, or with the arrow keys and Enter or Space.
import { SIDE } from "./mask.js";

const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const CHOOSING_KEYS = ["Enter", " "];

const toCell = (position) => Math.min(Math.max(Math.floor(position), 0), SIDE - 1);

/** Call `onChoose` with each pixel chosen on `canvas`. `marker` is the element that shows where the keys are. */
export function addCursor(canvas, marker, onChoose) {
  let column, row;

  function moveTo(x, y) {
    [column, row] = [toCell(x), toCell(y)];
    marker.style.setProperty("--column", column);
    marker.style.setProperty("--row", row);
  }

  canvas.onclick = (event) => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    moveTo((SIDE * (event.clientX - left)) / width, (SIDE * (event.clientY - top)) / height);
    onChoose(row * SIDE + column);
  };
  canvas.onkeydown = (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return; // These are the browser's shortcuts.
    if (event.key in STEPS) {
      event.preventDefault();
      const [right, down] = STEPS[event.key];
      moveTo(column + right, row + down);
      marker.firstElementChild.textContent = `Row ${row + 1}, column ${column + 1}`;
    } else if (CHOOSING_KEYS.includes(event.key)) {
      event.preventDefault();
      onChoose(row * SIDE + column);
    }
  };
  moveTo(SIDE / 2, SIDE / 2);
}
