"""What commands say of a bundle that they have made. All of it is read from the manifest."""

import json
from pathlib import Path

from runtime.bundle import Bundle
from runtime.cli import describe_summary
from runtime.writing import printable


def describe_verification(bundle: Bundle) -> str:
    verified = bundle.manifest["verified"]
    line = (
        f"Verified against {verified['against']} on {verified['images']:,} images, "
        f"to {verified['largest_difference']:.0e}"
    )
    if verified["near_ties"]:
        line += f"; excused as near ties of an SVC: {verified['near_ties']:,}"
    return f"Built {printable(str(bundle))}\n{line}\n"


def describe_held_out(bundle: Bundle, subject: str = "held-out digits") -> str:
    """A trained network's accuracy under each rule that it was measured by."""
    measured = dict(bundle.manifest.get("measured", {}))
    if not measured.pop("held_out", None):
        return "Not scored: --hold-out N keeps digits back\n"
    lines = [f"  {rule:<23}{describe_summary(summary)}" for rule, summary in measured.items()]
    return "\n".join([f"Accuracy on {subject}", *lines, ""])


def loading_advice(out: Path, loader: str = "Classifier", variable: str = "classifier") -> str:
    # A bare name could be taken for a shipped model's.
    location = out.as_posix() if len(out.parts) > 1 else f"./{out.as_posix()}"
    return (
        f"Wrote {printable(str(out))}. To load it:\n\n"
        f"    from runtime import {loader}\n"
        f"    {variable} = {loader}({json.dumps(location, ensure_ascii=False)})"
    )
