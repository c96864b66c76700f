"""The bundled tables. `data/README.md` credits them and describes every column."""

from importlib.resources import files
from pathlib import Path

import pandas as pd

LENDING_CLUB = "lending_club_2007_2014.csv.gz"


def bundled_path(name: str = LENDING_CLUB) -> Path:
    """Where a bundled file is installed."""
    return Path(str(files("p2plib.data") / name))


def load_lending_club(*, with_leak: bool = False) -> pd.DataFrame:
    """Load the resolved Lending Club loans of 2007 to 2014.

    The target is `loan_status`, where 1 means charged off.

    Parameters
    ----------
    with_leak : bool
        Include `total_pymnt`, which is known only after a loan has ended.

    Examples
    --------
    >>> load_lending_club().shape
    (227214, 15)
    """
    loans = pd.read_csv(bundled_path(), engine="pyarrow")
    loans["term"] = loans["term"].str.strip()
    loans["loan_status"] = loans["loan_status"].astype(int)
    return loans if with_leak else loans.drop(columns="total_pymnt")


def load_lending_club_2016() -> pd.DataFrame:
    """Load Lending Club loans of the first quarter of 2016.

    The target is `Class`, "good" or "bad". "Good" includes running loans.

    Examples
    --------
    >>> load_lending_club_2016().shape
    (9857, 23)
    """
    return pd.read_csv(bundled_path("lending_club_2016q1.csv.gz"))


def load_credit() -> pd.DataFrame:
    """Load consumer credit applications, which are not peer-to-peer loans.

    The target is `Status`, "good" or "bad".

    Examples
    --------
    >>> load_credit().shape
    (4454, 14)
    """
    return pd.read_csv(bundled_path("credit_data.csv.gz"))
