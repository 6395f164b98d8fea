"""Subcellular localization of proteins."""
