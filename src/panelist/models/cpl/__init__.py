"""The perceptron criterion of Bobrowski et al., and its classifier."""
