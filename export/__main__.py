from runtime.cli import launch

from .cli import main

launch(main)
