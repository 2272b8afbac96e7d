"""Pictures of results. Each module loads matplotlib, so commands import it only for `--plot`."""
