"""The parts of Salt's library that custom modules commonly import, written for Pinch."""
