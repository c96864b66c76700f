"""Conditional selection: what each column adds to the others, as chapter 12 derives."""
