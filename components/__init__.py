"""Gradio tabs, and pure functions from a result to a figure."""
