// Connect the controls to the mask, and the mask to the models.
import { paintStrokes, toDigit } from "./drawing.js";
import { Mask, SIDE } from "./mask.js";
import { fetchJson, loadModel } from "./models.js";
import { showAnswer, showDigit, showMask } from "./views.js";

const BLANK = new Uint8Array(SIDE * SIDE);
const byId = (id) => document.getElementById(id);
const [pad, view, slider] = ["pad", "view", "count"].map(byId);

const models = new Map();
let mask = new Mask(BLANK, 10);
let strokes = [];
let answering = Promise.resolve();

function update() {
  showMask(view, mask);
  Object.assign(slider, { max: mask.order.length, value: mask.count, disabled: !mask.count });
  byId("shown").value = `${mask.count} ${mask.count === 1 ? "pixel" : "pixels"}`;
  answering = answering.then(answer); // The engine runs one call at a time.
}

async function answer() {
  for (const [name, model] of models) {
    showAnswer(byId(name), mask.count ? (await model(mask.levels)).probabilities : undefined);
  }
}

function setDigit(digit, sampleButton) {
  mask = new Mask(digit, mask.wanted, sampleButton ? undefined : mask.luck);
  for (const button of byId("samples").children) button.ariaPressed = button === sampleButton;
  update();
}

function pick(digit, sampleButton) {
  strokes = [];
  showDigit(pad, digit);
  setDigit(digit, sampleButton);
}

function pointOf({ clientX, clientY, currentTarget }) {
  const { left, top, width } = currentTarget.getBoundingClientRect();
  return [clientX - left, clientY - top].map((offset) => (offset * SIDE) / width);
}

function extendStroke(event) {
  if (!strokes.length) return;
  strokes.at(-1).push(pointOf(event));
  paintStrokes(pad, strokes);
  setDigit(toDigit(strokes));
}

pad.onpointerdown = (event) => {
  if (!event.isPrimary || event.button) return;
  pad.setPointerCapture(event.pointerId);
  const [x, y] = pointOf(event);
  strokes.push([[x + 0.01, y]]); // A line of no length would leave no dot.
  extendStroke(event);
};
pad.onpointermove = (event) => {
  if (event.isPrimary && pad.hasPointerCapture(event.pointerId)) extendStroke(event);
};
view.onpointerdown = (event) => view.setPointerCapture(event.pointerId);
// Not `click`, which a browser withholds from a tap that follows a quick stroke.
view.onpointerup = (event) => {
  if (event.button || !view.hasPointerCapture(event.pointerId)) return;
  mask.revealNear(pointOf(event));
  update();
};
slider.oninput = () => {
  mask.wanted = slider.valueAsNumber;
  update();
};
byId("clear").onclick = () => pick(BLANK);
byId("redraw").onclick = () => {
  mask = new Mask(mask.digit, mask.wanted);
  update();
};

async function addSamples() {
  const { digits } = await fetchJson("samples.json");
  digits.forEach((text, label) => {
    const digit = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
    const button = byId("samples").appendChild(document.createElement("button"));
    const thumbnail = button.appendChild(document.createElement("canvas"));
    thumbnail.width = thumbnail.height = 2 * SIDE;
    showDigit(thumbnail, digit);
    button.ariaLabel = `Sample ${label}`;
    button.onclick = () => pick(digit, button);
  });
}

try {
  await addSamples();
  byId("samples").children[3].click();
  for (const { id } of document.querySelectorAll("article")) models.set(id, await loadModel(id));
  update();
  await answering;
  byId("status").textContent = "";
} catch (error) {
  byId("status").textContent = `The models did not load: ${error.message}`;
}
