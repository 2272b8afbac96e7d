"""The command line. `commands/` has a module for each command, and the rest is shared code."""

from .accuracy_text import describe_accuracy, describe_summary
from .console import FINDING, SUCCESS, UNUSABLE, launch, note, run
from .dispatch import COMMANDS, Parser, main, run_command
from .options import (
    add_json_option,
    add_plot_option,
    add_reading_options,
    add_scale_option,
    add_threads_option,
    whole_number,
)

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
    "describe_accuracy",
    "describe_summary",
    "launch",
    "main",
    "note",
    "run",
    "run_command",
    "whole_number",
]
