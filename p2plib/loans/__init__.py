"""Describe the loans (chapter 16): their outcome, age, borrower and weight.

`vintages` has the chapter's curves. `calendar` reads the dates, `censoring` finds out
what became of the running loans, and `timing` chooses the horizon.
"""

from functools import partial

from p2plib.lazy import submodule

__getattr__ = partial(submodule, __name__)
