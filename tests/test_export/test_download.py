"""Against a mirror on loopback, which serves a small stand-in for MNIST."""

import gzip
import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from runtime.readers import mnist_download
from support import DATA, contents, write_mnist

AUDIT = "audit", DATA / "digits.npz", "--against", "mnist"


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.server.refusals:
            self.send_error(self.server.refusals.pop())
        else:
            super().do_GET()


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    folder = write_mnist(tmp_path / "served")
    files = contents(folder)
    for name, content in files.items():
        (folder / f"{name}.gz").write_bytes(gzip.compress(content, 1))
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    server = HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))
    server.refusals = []
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(mnist_download, "CHECKSUMS", checksums)
    monkeypatch.setattr(mnist_download, "_RETRY_DELAYS", (0, 0))
    monkeypatch.setenv("TENPIXELS_MNIST", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("TENPIXELS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    stop(server)


def stop(server):
    server.shutdown()
    server.server_close()


def test_it_is_downloaded_once(export, mirror):
    first = export(*AUDIT)
    assert "LEAK: 1,000 of the 1,000" in first.out
    assert first.err.count("Downloading") == 4
    stop(mirror)
    assert export(*AUDIT).out == first.out
    assert export("train-cnn", "--epochs", 1, "--out", "cnn.pth").code == 0


@pytest.mark.parametrize("content", [gzip.compress(b"other digits"), b"<html>", b"\x1f\x8b\x08"])
def test_a_wrong_download_is_not_kept(export, mirror, tmp_path, content):
    (tmp_path / "served/t10k-images-idx3-ubyte.gz").write_bytes(content)
    export(*AUDIT).assert_refused("t10k-images-idx3-ubyte.gz", "checksum")
    assert not list(tmp_path.glob("cache/mnist/t10k-images*"))


def test_a_busy_server_is_asked_again_and_a_refusal_is_final(export, mirror):
    mirror.refusals = [503, 404]
    export(*AUDIT).assert_refused("answered 404")
    assert mirror.refusals == [503]
    assert export(*AUDIT).code == 1


def test_the_cache_may_be_under_a_tilde_and_is_readable(runtime, mirror, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.setenv("TENPIXELS_CACHE", "~/digits")
    assert "200 from mnist" in runtime("evaluate", "mnist", "--split", "test").out
    (tmp_path / "usual").touch()
    modes = {path.stat().st_mode for path in tmp_path.glob("digits/mnist/*")}
    assert modes == {(tmp_path / "usual").stat().st_mode}


def test_offline_the_message_says_what_to_do(export, mirror):
    stop(mirror)
    export(*AUDIT).assert_refused("cannot download", "Set TENPIXELS_MNIST to a folder")


def test_the_setting_can_name_a_local_copy(export, mirror, tmp_path, monkeypatch):
    monkeypatch.setenv("TENPIXELS_MNIST", str(tmp_path / "served"))
    assert export(*AUDIT).code == 1
    assert not (tmp_path / "cache").exists()


def test_half_of_mnist_is_not_taken_for_all(export, mirror, tmp_path, monkeypatch):
    monkeypatch.setenv("TENPIXELS_MNIST", str(tmp_path / "served"))
    for path in tmp_path.glob("served/train*"):
        path.unlink()
    export(*AUDIT).assert_refused("lacks MNIST's train or test")


def test_the_checksums_are_mnists(mnist_folder):
    for name, checksum in mnist_download.CHECKSUMS.items():
        path = min(mnist_folder.glob(f"{name}*"))
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        assert hashlib.sha256(content).hexdigest() == checksum
