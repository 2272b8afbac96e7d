"""Write a bundle atomically: its folder always holds the whole old one or the whole new one."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from runtime import BundleError, InputError
from runtime.bundle import Bundle, read_manifest
from runtime.manifest import MANIFEST
from runtime.writing import check_outputs, is_partial, partial_name, replacing

Folder = str | os.PathLike[str]
_LOCK = partial_name("lock")
_DERIVED = "fused_from", "tuned_from"  # The keys of a bundle that was made from another.


def check_destination(out: Folder | None, fields: Mapping[str, Any]) -> None:
    """Refuse, before any work is done, a place that `publish` would refuse."""
    if out is not None:
        _present_files(Path(out), fields)


def publish(bundle: Bundle, out: Folder) -> None:
    """Write a bundle, in place of any that is there. Other files in the folder stay.

    Args:
        bundle: From `make_bundle`.
        out: A folder that is new, empty or holds a bundle of the same kind.

    Raises:
        InputError: `out` is none of those, or is read-only.
    """
    out = Path(out)
    contents = {**bundle.graphs}
    if bundle.manifest.seen:
        contents[bundle.manifest.seen.name] = bundle.seen
    # No portable call swaps two folders, but replacing a manifest is atomic. So the files go in
    # under interim names and the manifest turns to them; then the same under their real names.
    real = {name: name for name in contents}
    interim = {
        file.name: partial_name(file.sha256 + Path(file.name).suffix)
        for file in bundle.manifest.files
    }
    with _locked(out):
        previous = _present_files(out, bundle.manifest)
        for names in (interim, real):
            for name, content in contents.items():
                _write(out / names[name], content)
            _write(out / MANIFEST, _renamed(bundle, names).manifest.text.encode())
        for path in out.iterdir():
            is_outdated = path.name in previous and path.name not in contents
            if is_outdated or (is_partial(path.name) and path.name != _LOCK):
                path.unlink()


def _present_files(out: Path, fields: Mapping[str, Any]) -> set[str]:
    """The files of the bundle in `out`. Raises unless it is like the one that `fields` describe."""
    _check_folder(out)
    if not out.exists() or all(is_partial(path.name) for path in out.iterdir()):
        return set()
    try:
        present = read_manifest(out, str(out))
        replaces_an_original = any(key in fields and key not in present for key in _DERIVED)
        if present.kind != fields["kind"] or replaces_an_original:
            raise BundleError(f"{out} holds a bundle ({present.kind}) that another command made")
    except BundleError as error:
        raise InputError(f"{error}. It is left as it is: choose another folder") from error
    names = {file.name for file in present.files}
    check_outputs([out / name for name in names], [])
    return names


def _check_folder(out: Path) -> None:
    nearest = next(path for path in (out, *out.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, so {out} cannot be a bundle's folder")
    check_outputs([out / MANIFEST], [])


@contextmanager
def _locked(out: Path) -> Iterator[None]:
    """Two writers take turns. The system frees the lock of one that is killed."""
    _check_folder(out)
    out.mkdir(parents=True, exist_ok=True)
    with FileLock(out / _LOCK):
        try:
            yield
        finally:
            # Safe only while it is held: filelock then makes whoever waited on it start again.
            with suppress(OSError):
                (out / _LOCK).unlink()


def _renamed(bundle: Bundle, names: Mapping[str, str]) -> Bundle:
    def entry(listed: dict[str, Any]) -> dict[str, Any]:
        return {**listed, "file": names[listed["file"]]}

    bundle = bundle.with_fields(graphs=list(map(entry, bundle.manifest["graphs"])))
    return bundle.with_fields(seen=entry(bundle.manifest["seen"])) if bundle.seen else bundle


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)
