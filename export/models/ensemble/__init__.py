"""The ensemble: its recipe, its members, its calibration and its graphs."""
