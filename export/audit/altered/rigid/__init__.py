"""Propose copies under whole-pixel shifts, flips, right angles, tone changes and resizing."""
