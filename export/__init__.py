"""Fit, convert, verify and write the bundles that `runtime` runs."""
