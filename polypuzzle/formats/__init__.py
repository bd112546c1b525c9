"""Puzzle and result files: JSON, counted text, QR text, and drawings in SVG, DXF and PDF."""

from polypuzzle.formats.combine import (
    combine,
    in_unit,
    named_apart,
    with_copies,
    with_ids,
    with_unit,
    without_frame,
    without_pieces,
)
from polypuzzle.formats.cut.cutting import Cutting
from polypuzzle.formats.reading import read_parts, read_puzzle, read_result
from polypuzzle.formats.text import json_file
from polypuzzle.formats.text.json_file import puzzle_to_json, result_to_json
from polypuzzle.formats.writing import (
    CUT_SUFFIXES,
    sheet_names,
    write_puzzle,
    write_result,
    write_sheets,
)

__all__ = [
    "CUT_SUFFIXES",
    "Cutting",
    "combine",
    "in_unit",
    "json_file",
    "named_apart",
    "puzzle_to_json",
    "read_parts",
    "read_puzzle",
    "read_result",
    "result_to_json",
    "sheet_names",
    "with_copies",
    "with_ids",
    "with_unit",
    "without_frame",
    "without_pieces",
    "write_puzzle",
    "write_result",
    "write_sheets",
]
