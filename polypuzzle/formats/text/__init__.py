"""Puzzles as text: JSON, counted text and QR text."""
