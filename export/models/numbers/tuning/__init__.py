"""Fine-tune the reader of a numbers bundle on a user's own labelled cells."""
