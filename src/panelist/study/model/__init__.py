"""The final models, their files, and scoring new samples with them."""
