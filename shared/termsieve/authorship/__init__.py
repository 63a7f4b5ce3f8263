"""Who wrote a text: signatures, classifiers and verdicts."""
