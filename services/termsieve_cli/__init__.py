"""The termsieve command."""
