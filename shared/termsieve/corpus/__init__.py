"""Files to labelled texts, and tables back to files."""
