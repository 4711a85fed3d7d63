"""What is learnt from training rows before any method sees them."""
