"""Methods that the book compares with. Nothing else in the package imports them."""
