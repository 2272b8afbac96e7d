import gc
import sys

# What is loaded now lives until the exit, and so does what is left at the end. Sparing both the
# collector's sweeps is a tenth of a short run.
gc.freeze()
gc.set_threshold(50_000)
from .cli import main  # noqa: E402

code = main()
gc.freeze()
sys.exit(code)
