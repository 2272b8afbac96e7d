"""The command line: each command beside its arguments, and what commands share."""

from .console import FINDING, SUCCESS, UNUSABLE, launch, note, printable, run
from .files import is_partial, partial_name, replacing
from .guarding import check_outputs
from .options import (
    add_json_option,
    add_plot_option,
    add_reading_options,
    add_scale_option,
    add_threads_option,
    whole_number,
)
from .parsing import COMMANDS, Parser, main, run_command
from .text import as_csv, as_text_cell, describe_accuracy, describe_summary, encode

__all__ = [
    "COMMANDS",
    "FINDING",
    "SUCCESS",
    "UNUSABLE",
    "Parser",
    "add_json_option",
    "add_plot_option",
    "add_reading_options",
    "add_scale_option",
    "add_threads_option",
    "as_csv",
    "as_text_cell",
    "check_outputs",
    "describe_accuracy",
    "describe_summary",
    "encode",
    "is_partial",
    "launch",
    "main",
    "note",
    "partial_name",
    "printable",
    "replacing",
    "run",
    "run_command",
    "whole_number",
]
