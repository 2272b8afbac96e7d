"""What PyInstaller cannot see for itself: the shipped models, and modules loaded by name."""

from importlib.resources import files

from runtime.bundle import SHIPPED, shipped_folder
from runtime.pictures.decoding import DECODER_MODULES

datas = [
    (str(shipped_folder(files("runtime").joinpath("bundles"), name)), f"runtime/bundles/{name}")
    for name in SHIPPED
]
hiddenimports = DECODER_MODULES
