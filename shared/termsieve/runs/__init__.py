"""The kinds of run, from an input file to an output folder."""
