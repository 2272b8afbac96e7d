"""The image sets that every stage works on, and basic operations on their pixels."""
