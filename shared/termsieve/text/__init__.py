"""Texts to term matrices."""
