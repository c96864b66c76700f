"""The scikit-learn selectors, one module a method."""
