"""One module for each kind of file. `termsieve.corpus.tables` chooses among them."""
