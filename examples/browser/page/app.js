// Connect the controls to the mask, and the mask to the models.
import { addCursor } from "./cursor.js";
import { fetchJson } from "./files.js";
import { Mask, SIDE } from "./mask.js";
import { loadModel } from "./models.js";
import { Pad } from "./pad.js";
import { showAnswer, showDigit, showMask } from "./views.js";

const OPENING_PIXELS = 10;
const OPENING_SAMPLE = 4; // About as far from MNIST's average 4 as the median 4 is.
const byId = (id) => document.getElementById(id);
const [view, slider] = [byId("view"), byId("count")];

const models = new Map(); // By their cards.
const sampleButtons = new Map(); // By their digits.
const problems = new Set(); // Both models meet the same one if the engine fails.
const pad = new Pad(byId("pad"), takeDigit);
let mask = new Mask(pad.digit, OPENING_PIXELS);
let answering = Promise.resolve();

function takeDigit() {
  mask = new Mask(pad.digit, mask.wanted, pad.sample ? undefined : mask.luck);
  for (const [digit, button] of sampleButtons) button.ariaPressed = digit === pad.sample;
  byId("undo").disabled = !pad.canUndo;
  update();
}

function update() {
  showMask(view, mask);
  Object.assign(slider, { max: mask.order.length, value: mask.count, disabled: !mask.count });
  byId("shown").value = `${mask.count} ${mask.count === 1 ? "pixel" : "pixels"}`;
  answering = answering.then(answer).catch(console.error); // The engine runs one call at a time.
}

async function answer() {
  for (const card of document.querySelectorAll("article")) {
    const model = models.get(card);
    const failed = (cause) => {
      noteProblem(new Error(`The model ${card.id} failed to answer. Reload to try again.`, { cause }));
      showProblems();
    };
    showAnswer(card, model && mask.count ? await model(mask.levels).catch(failed) : undefined);
  }
}

addCursor(view, byId("cursor"), (pixel) => {
  mask.reveal(pixel);
  update();
});
slider.oninput = () => {
  mask.count = slider.valueAsNumber;
  update();
};
byId("redraw").onclick = () => {
  mask = new Mask(mask.digit, mask.wanted);
  update();
};
byId("clear").onclick = () => pad.clear();
byId("undo").onclick = () => pad.undo();
document.onkeydown = (event) => {
  if (event.key.toLowerCase() !== "z" || event.shiftKey || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  pad.undo();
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
    button.onclick = () => pad.pick(digit);
    sampleButtons.set(digit, button);
  });
  pad.openOn(digits[OPENING_SAMPLE]);
}

async function addModel(card) {
  models.set(card, await loadModel(card.id));
  update();
  await answering;
}

function noteProblem(error) {
  console.error(error);
  problems.add(error.message);
}

function showProblems() {
  byId("status").textContent = [...problems].join("\n");
  byId("status").classList.toggle("failed", problems.size > 0);
}

// Whatever fails to load, the rest still works.
update();
await addSamples().catch(noteProblem);
for (const card of document.querySelectorAll("article")) await addModel(card).catch(noteProblem);
showProblems();
