"""PyInstaller finds this folder through an entry point, and runs the hook in it."""

from pathlib import Path


def hook_folders() -> list[str]:
    return [str(Path(__file__).parent)]
