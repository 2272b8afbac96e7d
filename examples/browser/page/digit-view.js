// The ten-pixel view: connect the controls to the mask, and the mask to the models.
import { addCursor } from "./cursor.js";
import { PEN, showStrokes, toDigit } from "./drawing.js";
import { fetchJson } from "./files.js";
import { oncePerFrame } from "./frames.js";
import { Mask, SIDE } from "./mask.js";
import { loadModel } from "./models.js";
import { Pad } from "./pad.js";
import { showAnswer, showDigit, showMask } from "./painting.js";
import { addSlider } from "./slider.js";
import { reportLoading, reportProblem } from "./status.js";

const OPENING_PIXELS = 10;
const OPENING_SAMPLE = 4; // A typical 4: about as far from MNIST's mean 4 as the median one is.
const NO_INK = new Uint8Array(SIDE * SIDE);
const byId = (id) => document.getElementById(id);
const [view, slider] = [byId("view"), byId("count")];
const cards = [...document.querySelectorAll("article")];

const models = new Map(); // By their cards.
const sampleButtons = new Map(); // By their digits.
let mask = new Mask(NO_INK, OPENING_PIXELS);
const pad = new Pad(byId("pad"), { size: [SIDE, SIDE], pen: PEN, onChange: takeDigit, snapshot: () => mask });

function takeDigit(earlierMask) {
  if (pad.image) showDigit(byId("pad"), pad.image);
  else showStrokes(byId("pad"), pad.strokes);
  const digit = pad.strokes.length ? toDigit(pad.strokes) : (pad.image ?? NO_INK);
  mask = earlierMask ?? new Mask(digit, mask.wanted, pad.image ? undefined : mask.ranks);
  for (const [sample, button] of sampleButtons) button.ariaPressed = sample === pad.image;
  update();
}

function update() {
  showMask(view, mask);
  Object.assign(slider, { max: mask.order.length, value: mask.count, disabled: !mask.count });
  byId("shown").value = `${mask.count} ${mask.count === 1 ? "pixel" : "pixels"}`;
  requestAnswers();
}

const requestAnswers = oncePerFrame(byId("answers"), async () => {
  const { count, levels } = mask;
  for (const [card, model] of models) {
    const failed = (cause) =>
      reportProblem(new Error(`The model ${card.id} failed to answer. Reload to try again.`, { cause }));
    showAnswer(card, count ? await model(levels).catch(failed) : undefined);
  }
});

addCursor(view, byId("cursor"), (pixel) => {
  mask.reveal(pixel);
  update();
});
addSlider(
  slider,
  () => mask.wanted,
  (wanted) => {
    mask.wanted = wanted;
    update();
  },
);
byId("redraw").onclick = () => {
  mask = new Mask(mask.digit, mask.wanted);
  update();
};

async function addSamples() {
  const decode = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const digits = await fetchJson("samples.json", (samples) => samples.digits.map(decode));
  digits.forEach((digit, label) => {
    const button = byId("samples").appendChild(document.createElement("button"));
    const thumbnail = button.appendChild(document.createElement("canvas"));
    thumbnail.width = thumbnail.height = 3 * SIDE;
    showDigit(thumbnail, digit);
    button.ariaLabel = `Sample ${label}`;
    button.onclick = () => pad.show(digit);
    sampleButtons.set(digit, button);
  });
  pad.startWith(digits[OPENING_SAMPLE]);
}

async function addModel(card) {
  models.set(card, await loadModel(card.id));
  await requestAnswers();
}

for (const card of cards) showAnswer(card);
update();
await reportLoading([addSamples(), ...cards.map(addModel)]);
