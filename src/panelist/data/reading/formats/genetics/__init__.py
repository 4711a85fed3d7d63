"""Genotypes and gene presence."""
