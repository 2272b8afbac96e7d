"""Rewrite data/golden.json from the oracles: `PYTHONPATH=. python tests/make_golden.py`."""

import json

import numpy as np
from onnx.reference import ReferenceEvaluator
from scipy.special import softmax

from benchmarks.plain import PlainEnsemble
from support import DATA, ENSEMBLE, ROOT, SOURCE, masks_of, unit, whole_digits

digits, labels = whole_digits(40)
sparse = np.concatenate(
    [masks_of(digits[:28]), masks_of(digits[28:31], 4, min_level=0), masks_of(digits[31:34], 20)]
)
whole = digits[34:]

train = np.load(SOURCE / "train.npz")
oracle = PlainEnsemble(
    SOURCE / "mnist_classifier.pth", train["images"].astype(np.float32), train["labels"]
)
temperature = json.loads((ENSEMBLE / "manifest.json").read_text())["recipe"]["temperature"]
blend, logits = oracle.shares(unit(sparse)).sum(axis=1), oracle.run_cnn(unit(whole))[1]
bright = (sparse > sparse.max(axis=(1, 2), keepdims=True) / 2).sum(axis=(1, 2))
tempered = blend / temperature * (np.minimum(bright, 36)[:, None] / 10) ** 0.55
models = {"ensemble": (np.vstack([blend, logits]), np.vstack([tempered, logits]))}

# A network's weights are in its graph alone, so its oracle is onnx's evaluator, in numpy.
images = np.concatenate([sparse, whole])
for name in ("points", "digits"):
    evaluator = ReferenceEvaluator(str(ROOT / "artifacts" / name / "model.onnx"))
    [scores] = evaluator.run(["scores"], {"images": unit(images)})
    models[name] = scores, scores

cases = []
for row, image in enumerate(images.reshape(-1, 784)):
    case = {"label": int(labels[row]), "pixels": np.flatnonzero(image).tolist()}
    case["levels"] = image[image > 0].tolist()
    for name, (scores, tempered) in models.items():
        case[name] = {
            "scores": scores[row].astype(float).round(5).tolist(),
            "probabilities": softmax(tempered[row].astype(float)).round(6).tolist(),
        }
    cases.append(json.dumps(case, separators=(",", ":")))
rows = ",\n".join(cases)
(DATA / "golden.json").write_text(f'{{"models":{json.dumps(list(models))},"cases":[\n{rows}\n]}}\n')
