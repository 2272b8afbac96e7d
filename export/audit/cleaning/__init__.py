"""Write a query, or a set, without the rows that an audit found to be copies."""

from .clean_output import check_clean_path, write_clean

__all__ = ["check_clean_path", "write_clean"]
