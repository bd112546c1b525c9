"""Printed pieces that are all one rectangle: tiles and strips, whose shapes say nothing."""
