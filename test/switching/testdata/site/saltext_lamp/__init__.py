"""A Salt extension with one execution module and one state module."""
