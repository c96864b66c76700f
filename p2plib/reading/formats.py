"""Recognise a file's format, and read those that keep their columns' types."""

import io
import json
import re
import zipfile
from pathlib import Path
from typing import IO, Any

import pandas as pd

from p2plib.errors import InputError
from p2plib.reading.limits import require_shape, require_within

# A format's name, with its endings and with the bytes that its files start with.
FORMATS = {
    "workbook": ("xlsx xlsm xlsb xls ods", rb"\xd0\xcf\x11\xe0"),
    "Parquet": ("parquet pq", rb"PAR1\x15"),
    "Feather": ("feather arrow", rb"ARROW1\0|FEA1\0"),
    "Stata": ("dta", rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\0"),
    "SAS": ("sas7bdat", rb"\0{12}\xc2\xea\x81\x60"),
    "SAS transport": ("xpt", rb"HEADER RECORD\*"),
    "JSON Lines": ("jsonl ndjson", rb'\{".*\}\s*\n\{'),
    ".gz": ("", rb"\x1f\x8b"),
    ".bz2": ("", rb"BZh\d1AY"),
    ".xz": ("", rb"\xfd7zXZ"),
    ".zip": ("", rb"PK\x03\x04"),
}
# The same for formats that we do not read, with what converts each.
FOREIGN = {
    "SPSS": ("sav zsav por", rb"\$FL[23]", "pandas.read_spss"),
    "R": ("rds rda rdata", rb"RD[AX]\d\n|X\n\0\0", "R's write.csv"),
    "pickle": ("pkl pickle", rb"\x80[\x02-\x05]", "pandas.read_pickle, if trusted"),
    "JSON": ("json", rb'\s*(\[\s*)?\{\s*"', "pandas.read_json"),
    "XML": ("xml", rb"<\?xml", "pandas.read_xml"),
    "HTML": ("htm html", rb"(?i)\s*<(!doctype|html|table)", "pandas.read_html"),
    "HDF5": ("h5 hdf5", rb"\x89HDF", "pandas.read_hdf"),
    "ORC": ("orc", rb"ORC\x11", "pandas.read_orc"),
    "MATLAB": ("mat", rb"MATLAB \d", "scipy.io.loadmat"),
    "ARFF": ("arff", rb"(?i)@relation", "scipy.io.arff.loadarff"),
    "SQLite": ("db sqlite sqlite3", rb"SQLite format", "pandas.read_sql"),
    "Access": ("mdb accdb", rb"\0\x01\0\0Standard", "Access"),
    "document": ("pdf docx numbers", rb"%PDF", "the program that wrote it"),
    "archive": ("7z rar tar tgz zst", rb"7z\xbc|Rar!|\(\xb5/\xfd", "7-Zip or tar"),
    "binary": ("", rb"(?s)(?!\xff\xfe|\xfe\xff|.\0.\0)(?=.*\0).*\x01", "its program"),
}


def recognise(file: IO[bytes], name: str, encoding: str | None) -> str:
    """The format, by the file's first bytes or else by its ending. "text" if none."""
    start, ending = file.read(io.DEFAULT_BUFFER_SIZE), Path(name).suffix.lower()[1:]
    known: dict[str, tuple] = FORMATS | FOREIGN
    kind = next((k for k in known if re.match(known[k][1], start)), "text")
    if kind == ".zip":
        members = zipfile.ZipFile(file).namelist()
        kind = "workbook" if {"xl/workbook.xml", "content.xml"} & {*members} else kind
    if kind in ("text", "binary", "JSON", ".zip"):
        kind = next((k for k in known if ending in known[k][0].split()), kind)
    if kind == "binary" and encoding:  # UTF-16 has zero bytes too.
        kind = "text"
    if kind in FOREIGN:
        raise InputError(
            f"We do not read the format of {name!r} ({kind}). "
            f"Convert it to CSV with {FOREIGN[kind][2]}."
        )
    file.seek(0)
    return kind


def read_typed(source: Any, kind: str, encoding: str | None) -> pd.DataFrame:
    """The table in a file that is neither text nor a workbook."""
    if kind == "Parquet":
        table = _read_parquet(source)
    elif kind == "Feather":
        table = pd.read_feather(source)
    elif kind == "Stata":
        table = pd.read_stata(source)
    elif kind == "SAS":
        table = pd.read_sas(source, format="sas7bdat", encoding=encoding or "infer")
    elif kind == "SAS transport":
        table = pd.read_sas(source, format="xport", encoding=encoding or "utf-8")
        table = table.replace(16.0**-65, 0.0)  # pandas reads zero as this number.
    else:
        lines = re.split("[\r\n]+", source.read().decode(encoding or "utf-8-sig"))
        records = ",\n".join(filter(str.strip, lines))
        table = pd.json_normalize(json.loads(f"[{records}]"))
    require_shape(*table.shape)
    table = table.reset_index(drop=table.index.names == [None])
    table.attrs.clear()
    for name, column in table.select_dtypes("category").items():
        # Stata labels some values of a quantity, such as -9 for "refused".
        if not column.cat.ordered or "mixed" in column.cat.categories.inferred_type:
            table[name] = column.astype(object)
    return table


def _read_parquet(source: Path | IO[bytes]) -> pd.DataFrame:
    from pyarrow import parquet  # Late, because it is slow to import.

    # In nanoseconds, the default, the year 9999 would wrap round to 1816.
    dataset = parquet.ParquetDataset(source, coerce_int96_timestamp_unit="us")
    groups = [group for part in dataset.fragments for group in part.row_groups]
    require_shape(sum(group.num_rows for group in groups), len(dataset.schema))
    require_within("bytes", sum(group.total_byte_size for group in groups))
    return dataset.read().to_pandas(self_destruct=True)
