"""Execution modules that files import where they have no __salt__."""
