"""Accept or reject each proposed copy, at full size and in colour."""
