"""The HTTP service: datasets, jobs, events and web pages."""
