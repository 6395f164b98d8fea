"""Sorting signals, residue by residue, and membrane or soluble."""
