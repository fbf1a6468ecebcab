"""Finished estimates in, Plotly figures out."""
