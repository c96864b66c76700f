"""The evidence for chosen factors, gathered on rows that did not choose them."""
