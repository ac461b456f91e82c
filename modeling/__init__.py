"""Reading, networks and pipelines. Flat and self-contained, so that it can travel as Hub remote code."""
