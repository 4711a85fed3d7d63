"""The linear programme of the perceptron criterion."""
