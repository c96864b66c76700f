"""Set aside the columns that cannot be risk factors, each with its evidence.

Chapter 14 teaches the rules. `columns` applies them in turn: start reading there.
"""

from p2plib.audit.columns import audit_columns
from p2plib.audit.protected import protected_attributes
from p2plib.audit.verdicts import Audit, Verdict

__all__ = ["Audit", "Verdict", "audit_columns", "protected_attributes"]
