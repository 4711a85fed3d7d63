"""The types of a study's documents, a module for each. Their fields are the keys in the files.

A new field with a default needs no new format. Any other change needs a step in `migrations`.
With `omit_defaults`, a key at its default is not written.
"""
