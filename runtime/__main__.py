from .cli import launch, main

launch(main)
