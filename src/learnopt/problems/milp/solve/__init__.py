"""One solve of a program: the back end, the start, the repair, and the analysis afterwards."""
