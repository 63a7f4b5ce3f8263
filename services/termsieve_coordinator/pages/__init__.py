"""The web pages: one shell, and ES modules that work on the /v1 API."""
