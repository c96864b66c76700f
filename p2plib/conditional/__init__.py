"""Conditional selection: what each column adds to the others (chapter 12).

The first sitting finds the best list of a given length:

    basis         a column becomes a few functions
    response      the target, with its weights and controls
    moments       the rows become sums of products, (12.2)
    criterion     the evidence, the reference and a subset's gain, (12.4) to (12.7)
    search        forward selection and swaps

The second decides the length, and puts the parts together:

    significance  the test of each column, (12.8) to (12.10)
    pairs         ratios and products
    selection     Xia's four stages, on some rows of a `binned` table
    selector      the same as a scikit-learn estimator
"""
