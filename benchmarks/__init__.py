"""Every figure in the docs. Run `make bench`, or `python -m benchmarks NAME...`."""
