"""Figures and pages made from a result. Computes no statistic."""
