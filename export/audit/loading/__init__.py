"""Read the queries and the references into image sets."""
