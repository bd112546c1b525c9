"""Puzzle and result files: JSON, counted text, SVG and DXF, and PDF cut files."""

from polypuzzle.formats.combine import combine, in_unit
from polypuzzle.formats.json_file import puzzle_to_json, result_to_json
from polypuzzle.formats.reading import SUFFIXES, read_puzzle, read_result
from polypuzzle.formats.writing import CUT_SUFFIXES, write_puzzle, write_result

__all__ = [
    "CUT_SUFFIXES",
    "SUFFIXES",
    "combine",
    "in_unit",
    "puzzle_to_json",
    "read_puzzle",
    "read_result",
    "result_to_json",
    "write_puzzle",
    "write_result",
]
