"""Group the copies within one set, and choose the image to keep from each group."""
