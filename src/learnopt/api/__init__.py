"""Reading, solving and training, each by a look-up in the table of problems."""
