// The view "Read a number": connect the pad and the ways to give a picture to the model.
import { oncePerFrame } from "./frames.js";
import { loadNumberReader } from "./models.js";
import { Pad, paintStrokes } from "./pad.js";
import { decodePicture, pixelsOf } from "./pictures.js";
import { reportLoading, reportProblem } from "./status.js";

const PEN = 12; // In the canvas's pixels.
const UNSURE_BELOW = 0.9;
// By the graph's status, after the first, which is a number.
const NO_NUMBER = [
  undefined,
  "No writing found. In a busy photograph, crop to the number.",
  "This shows letters or signs. Crop it to the number alone.",
  "This shows several lines or numbers. Give one at a time.",
  "This shows scattered marks, not a number.",
  "This has over 20 characters, the limit.",
];

const byId = (id) => document.getElementById(id);
const canvas = byId("pad");
const context = canvas.getContext("2d", { willReadFrequently: true });
let readNumber;

const pad = new Pad(canvas, {
  size: [canvas.width, canvas.height],
  pen: PEN,
  keepsImageOnTap: true,
  onChange() {
    paint();
    showReading();
    if (!pad.isDrawing) requestReading();
  },
  onStrokeEnd: () => requestReading(),
});

/** Where a picture lies when it is fitted into the pad. */
function placeOf({ width, height }) {
  const scale = Math.min(canvas.width / width, canvas.height / height);
  return { scale, left: (canvas.width - scale * width) / 2, top: (canvas.height - scale * height) / 2 };
}

function paint() {
  context.reset();
  context.fillRect(0, 0, canvas.width, canvas.height);
  paintStrokes(context, pad.strokes, PEN);
  if (pad.image) {
    const { scale, left, top } = placeOf(pad.image);
    context.imageSmoothingQuality = "high";
    context.drawImage(pad.image, left, top, scale * pad.image.width, scale * pad.image.height);
  }
  byId("hint").hidden = !pad.isEmpty;
}

const isMoreThanADot = ([[left, top], ...rest]) => rest.some(([x, y]) => Math.hypot(x - left, y - top) > PEN);

const requestReading = oncePerFrame(byId("reading"), async () => {
  if (!readNumber || pad.isDrawing || !(pad.image || pad.strokes.some(isMoreThanADot))) return;
  const failed = (cause) => reportProblem(new Error("The model failed to answer. Reload to try again.", { cause }));
  showReading(await readNumber(pixelsOf(pad.image ?? canvas)).catch(failed));
});

/** Without a reading, the card is left empty. */
function showReading({ text = "", confidence = 0, status = 0, box } = {}) {
  const percent = Math.min(Math.round(100 * confidence), 99);
  byId("text").value = text;
  byId("text").style.setProperty("--characters", text.length);
  byId("confidence").style.setProperty("--probability", text ? confidence : 0);
  byId("note").value = text
    ? `${percent}% sure${confidence < UNSURE_BELOW ? ": check it" : ""}`
    : (NO_NUMBER[status] ?? "");
  byId("box").hidden = !box;
  byId("box").classList.toggle("refused", !text);
  if (box) placeBox(box);
}

function placeBox([left, top, right, bottom]) {
  const place = placeOf(pad.image ?? canvas);
  Object.assign(byId("box").style, {
    left: `${(100 * (place.left + place.scale * left)) / canvas.width}%`,
    top: `${(100 * (place.top + place.scale * top)) / canvas.height}%`,
    width: `${(100 * place.scale * (right - left)) / canvas.width}%`,
    height: `${(100 * place.scale * (bottom - top)) / canvas.height}%`,
  });
}

async function openFile(file) {
  try {
    pad.show(await decodePicture(file));
  } catch (error) {
    showReading();
    byId("note").value = error.message;
  }
}

for (const [button, input] of [["choose", "file"], ["photograph", "camera"]].map((ids) => ids.map(byId))) {
  button.onclick = () => input.click();
  input.onchange = () => {
    if (input.files.length) openFile(input.files[0]);
    input.value = ""; // So that the same file can be chosen again.
  };
}
document.onpaste = (event) => openFile(event.clipboardData.files[0]);
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  openFile(event.dataTransfer.files[0]);
};

async function addModel() {
  readNumber = await loadNumberReader();
  await requestReading();
}

paint();
await reportLoading([addModel()]);
