"""The models of every kind of outcome. `panelist.classifiers` is their public face."""
