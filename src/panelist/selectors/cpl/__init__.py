"""Selection by the perceptron criterion."""
