"""Helpers under Salt's names."""
