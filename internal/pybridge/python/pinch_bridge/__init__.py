"""Runs a tree's own Python for the Pinch process at the other end of standard input and output."""
