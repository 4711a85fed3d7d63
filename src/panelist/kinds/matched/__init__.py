"""Cases that are compared only with the controls that were chosen for them."""
