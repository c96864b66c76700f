import bz2
import gzip
import json
import lzma
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from p2plib import read_loans
from p2plib.errors import InputError
from p2plib.reading import column, delimited, limits, text, type_columns
from tests.benchmarks.export import write_export

HEADER = "id,amount,rate,issued,home,状态"
ROWS = [
    "007,1200,13.5,2011-12-01,NONE,好",
    "012,35000,7.25,2012-01-13,RENT,坏",
    "113,,9.1,2012-02-01,RENT,好",
]
CLEAN = "\n".join([HEADER, *ROWS, ""])
EXPECTED = pd.DataFrame(
    {
        "id": ["007", "012", "113"],
        "amount": [1200, 35000, np.nan],
        "rate": [13.5, 7.25, 9.1],
        "issued": pd.to_datetime(["2011-12-01", "2012-01-13", "2012-02-01"]),
        "home": ["NONE", "RENT", "RENT"],
        "状态": ["好", "坏", "好"],
    }
)


@pytest.fixture
def read(tmp_path):
    def read(content, name="loans.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_loans(path, **options)

    return read


def typed(values, name="x", **options):
    return type_columns(pd.DataFrame({name: values}), **options)[name]


def notes(table):
    return "\n".join(table.attrs["notes"])


SAVED_AS = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands points": CLEAN.replace(",", ";")
    .replace(".", ",")
    .replace("1200", "1.200")
    .replace("35000", "35.000"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "spaces and quotes": CLEAN.replace("RENT", '"RENT"').replace(",", ", "),
    "title": "Loans, all grades\n\n" + CLEAN,
    "long title": "Loans, by grade, by state, by year\n" + CLEAN,
    "padded title": "Year,2012,,,,\n,,,,,\n" + CLEAN,
    "units row": CLEAN.replace("状态\n", "状态\n,USD,(%),,,\n"),
    "blank rows": CLEAN.replace("好\n", "好\n\n,,,,,\n  \n"),
    "remark": CLEAN.replace("坏\n", "坏\nLoans that do not meet the credit policy\n"),
    "padded remark": CLEAN.replace("坏\n", "坏\nOlder loans,,,,,\n"),
    "footer": CLEAN + "\nTotal amount funded in policy code 1: 36,200,000\n",
    "padded footer": CLEAN + "Exported on,2013-01-01,,,,\n",
    "totals": CLEAN + "Total,36200,29.85,,,\n",
    "counted totals": CLEAN + "Total (3 loans),36200,29.85,,,\n",
    "chinese totals": CLEAN + "合计\N{FULLWIDTH COLON},36200,29.85,,,\n",
    "averages": CLEAN + "Average,18100,9.95,,,\n",
    "repeated header": CLEAN.replace("坏\n", f"坏\n{HEADER}\n"),
    "separator ends all": CLEAN.replace("\n", ",\n"),
    "separator ends rows": HEADER + "\n" + ",\n".join([*ROWS, ""]),
    "separator ends header": CLEAN.replace("状态", "状态,"),
    "money": CLEAN.replace("1200", '"$1,200"').replace("35000", '"$35,000.00"'),
    "gap word": CLEAN.replace(",,", ",Missing,"),
    "case": CLEAN.replace("RENT,好", " rent ,好"),
    "day first": CLEAN.replace("2011-12-01", "01/12/2011")
    .replace("2012-01-13", "13/01/2012")
    .replace("2012-02-01", "01/02/2012"),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_every_way_of_saving_gives_the_clean_table(read, way):
    assert_frame_equal(read(SAVED_AS[way]), EXPECTED)


@pytest.mark.parametrize("ending, packer", [("gz", gzip), ("bz2", bz2), ("XZ", lzma)])
def test_compressed(read, ending, packer):
    packed = packer.compress(CLEAN.encode())
    assert_frame_equal(read(packed, f"loans.csv.{ending}"), EXPECTED)
    with pytest.raises(InputError, match="Cannot read"):
        read(packed[:-20], f"loans.csv.{ending}")


def test_zip_needs_one_table(tmp_path):
    path = tmp_path / "loans.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("readme.txt", "About")
        archive.writestr("loans.csv", CLEAN)
    assert_frame_equal(read_loans(path), EXPECTED)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("more.csv", CLEAN)
    with pytest.raises(InputError, match=r"more\.csv"):
        read_loans(path)


@pytest.mark.parametrize("encoding, line", [("gbk", 2), ("utf-16", 1), ("cp1252", 3)])
def test_other_encodings_are_asked_for(read, encoding, line):
    content = "a,b\n1,Bonn\n2,Köln\n" if encoding == "cp1252" else CLEAN
    with pytest.raises(InputError, match=f"Line {line} .*--encoding {encoding}"):
        read(content.encode(encoding))
    assert_frame_equal(read(content.encode(encoding), encoding=encoding), read(content))


def test_parquet(tmp_path):
    spelt = EXPECTED.assign(rate=pd.Categorical(["13.5%", "7.25%", "9.1%"]))
    spelt.set_index("id").to_parquet(tmp_path / "loans.parquet")
    assert_frame_equal(read_loans(tmp_path / "loans.parquet"), EXPECTED)


def test_workbook(tmp_path):
    path = tmp_path / "loans.xlsx"
    with pd.ExcelWriter(path) as writer:
        pd.DataFrame({"About": ["Our loans"]}).to_excel(writer, sheet_name="Notes")
        EXPECTED.to_excel(
            writer, sheet_name="2012", index=False, startrow=2, startcol=1
        )
    table = read_loans(path)
    assert_frame_equal(table, EXPECTED)
    assert "Read the sheet '2012', not 'Notes'" in notes(table)
    with pd.ExcelWriter(path, mode="a") as writer:
        EXPECTED[:1].to_excel(writer, sheet_name="2013", index=False, startcol=0)
    with pytest.raises(InputError, match=r"'2012', '2013'.*--sheet"):
        read_loans(path)
    assert len(read_loans(path, sheet="2013")) == 1
    with pytest.raises(InputError, match="no sheet '2014'"):
        read_loans(path, sheet="2014")


def test_a_stray_cell_in_the_far_corner_is_refused(tmp_path):
    with pd.ExcelWriter(tmp_path / "loans.xlsx") as writer:
        EXPECTED.to_excel(writer)
        writer.sheets["Sheet1"]["XFD20000"] = "x"
    with pytest.raises(InputError, match="327,680,000 cells"):
        read_loans(tmp_path / "loans.xlsx")


def test_notes_give_each_skipped_line_and_changed_column(read):
    table = read('Title\na,b,a,\n5%,"two\nlines",--,x\n\n6%,B,2,y\nEnd of file\n')
    assert json.loads(json.dumps(table.attrs))["notes"] == [
        "Skipped line 1, which is not a loan: 'Title'.",
        "Skipped line 7, which is not a loan: 'End of file'.",
        "Skipped 1 blank line (5).",
        "Column 3 repeats the name 'a', so it is called 'a.1'.",
        "Column 4 has no name, so it is called 'column_4'.",
        "Column 'a' is read as numbers ('5%' is 5).",
        "Column 'a.1' has '--' as a gap (1).",
    ]


@pytest.mark.parametrize(
    "content, shape",
    [
        (CLEAN + "114,,,,,\n", (4, 6)),
        ("job,a,b\nnurse,1,2\nTotal Fitness,3,\n", (2, 3)),
        ("use,a,b,c,d,e\nnew car,1,2,3,4,5\nnew car,1,,,,\n", (2, 6)),
        ("credit,a\nAverage,1\nPoor,2\nAverage,3\n", (3, 2)),
        ("id,a,b,c\n#1,2,3\n#2,3,4\n#3,4,5\n#4,5,6,7\n", (4, 4)),
        ("# of loans,a,b\n1,2,3\n", (1, 3)),
        (",a,b\n0,x,y\n1,z,w\n", (2, 3)),
        ("0,1,2,y\n.5,.6,.7,1\n", (1, 4)),
        ("a,b\nx,\ny,z\nw,\n", (3, 2)),
        ('a,b\n1,"first, line\nsecond, line"\n', (1, 2)),
    ],
)
def test_loans_that_look_odd_are_kept(read, content, shape):
    assert read(content).shape == shape


@pytest.mark.parametrize(
    "content, message",
    [
        ("", "empty"),
        (HEADER, "no rows"),
        ("\n".join(ROWS), "Line 1 should be the header"),
        ("one column\n1\n", "no line has two columns"),
        (CLEAN + "114,500", "Line 5 has 2 cell"),
        (CLEAN.replace("35000", "35,000"), "Line 3 has 7 cell"),
        (CLEAN.replace("NONE", '"NONE'), "Line 2 has 5 cell"),
        (CLEAN.replace("NONE,", 'NONE,"'), "Line 2 opens a quote"),
        (CLEAN.encode("utf-16-le").decode("ascii", "ignore"), "not plain text"),
        ("a;b\n1.234;x\n", r"'a', line 2, .* 1\.234 or 1234.*--decimal"),
        ("a,b\n01/02/2024,x\n", "1 February 2024 or 2 January 2024.*--date-order"),
        ("a,b\n1,x\n\n2,x\n3,x\n1O,x\n", "'a', line 6, has '1O'.*--missing.*--text"),
    ],
)
def test_refusals_name_the_place_and_the_remedy(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_spreadsheet_may_drop_empty_cells_from_the_ends_of_lines(read):
    rows = ["1,x,5,,", '2,"y\nz",6,7,', "3,x,7,8,9", "4,y,8,,", "", "5,x,9,1,2"]
    whole = "\n".join(["n,a,b,c,d,e", *(row and f"0,{row}" for row in rows), ""])
    trimmed = re.sub(",+\n", "\n", whole)
    table = read(trimmed)
    assert_frame_equal(table, read(whole))
    assert "3 lines, from line 2 on" in notes(table) and "line (7)" in notes(table)
    with pytest.raises(InputError, match="Line 9 has 2 cell"):
        read(trimmed + "6,broken\nword,1,2,3,4\n")


@pytest.mark.parametrize("seed", range(20))
def test_the_short_cut_for_plain_numbers_changes_nothing(seed, monkeypatch):
    numerals = ["1.234", "0.125", "7", "-3", "+2.5", "1e3", "1.5E2", ".5", "5.", "inf"]
    values = np.random.default_rng(seed).choice(numerals, 3).tolist()
    quick = typed(values, decimal=",")
    monkeypatch.setattr(column, "read_plain_numbers", lambda texts: None)
    assert quick.equals(typed(values, decimal=","))


def test_options_settle_doubts(read):
    content = "a;b;c;d\n1.234;01/02/2024;-999;5\n"
    table = read(content, decimal=",", date_order="month", missing="-999", text=["d"])
    assert table.iloc[0].fillna("gap").tolist() == [
        *(1234, pd.Timestamp("2024-01-02"), "gap", "5")
    ]
    for options in ({"decimal": ";"}, {"date_order": "dmy"}, {"encoding": "hex"}):
        with pytest.raises(InputError, match=repr(*options.values())):
            read(content, **options)
    with pytest.raises(InputError, match="Did you mean 'amount'"):
        read(CLEAN, text=["amuont"])


@pytest.mark.parametrize("values", [[1.234, -999], ["1.234", "-999.0"]])
def test_a_number_can_mark_a_gap(values):
    np.testing.assert_array_equal(typed(values, missing=["-999"]), [1.234, np.nan])


def test_a_clear_column_settles_a_doubtful_one(read):
    row = read("a;b;c;d\n1.234;0,5;01/02/2024;02/13/2024\n").iloc[0]
    assert (row["a"], row["c"]) == (1234, pd.Timestamp("2024-01-02"))


def test_no_such_file(tmp_path):
    with pytest.raises(InputError, match="no file"):
        read_loans(tmp_path / "absent.csv")


@pytest.mark.parametrize("unit", ["bytes", "rows", "columns", "cells"])
def test_limits(read, monkeypatch, unit):
    monkeypatch.setitem(limits.LIMITS, unit, 2)
    with pytest.raises(InputError, match=f"too large.* {unit}"):
        read(CLEAN)


def test_bombs_are_refused_from_their_first_blocks(read, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 2**16)
    bomb = gzip.compress(b"0" * 10**7)
    with pytest.raises(InputError, match="too large"):
        read(bomb * 3000, "bomb.csv.gz")
    monkeypatch.setattr(text, "HARMLESS_BYTES", 2**20)
    with pytest.raises(InputError, match="200 times its size"):
        read(bz2.compress(b"0" * 10**7), "bomb.csv.bz2")


@pytest.mark.parametrize(
    "values, numbers",
    [
        ([" 36 months", "60 Months"], [36, 60]),
        (["10+ years", "< 1 year", "1 year", "n/a"], [10, 0, 1, np.nan]),
        (["13.5%", "7 %", "9"], [13.5, 7, 9]),
        (["$1,200", "($50)", "-$7.5", "$2k"], [1200, -50, -7.5, 2000]),
        (["1.200,50 €", "3\xa0000 €", "1.200 €"], [1200.5, 3000, 1200]),
        (["1'200.5", "12,34,567", "5-", "\u22122"], [1200.5, 1234567, -5, -2]),
        (["1.5万", "800", "\uff11\uff12"], [15000, 800, 12]),
        (["1e3", ".5", "None", "#DIV/0!"], [1000, 0.5, np.nan, np.nan]),
        (["TRUE", "false", None], [1, 0, np.nan]),
        ([1.234, "2,5", None], [1.234, 2.5, np.nan]),
    ],
)
def test_numbers(values, numbers):
    np.testing.assert_array_equal(typed(values).to_numpy(float), numbers)


@pytest.mark.parametrize(
    "layout",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%y"),
        *("%B %d, %Y", "%Y年%m月%d日", "%Y%m%d", "%m/%d/%Y %I:%M:%S %p", "%b-%Y"),
        *("%Y-%m-%dT%H:%M:%S.%f+05:30", "%b-%y", "%Y-%m", "%m/%Y"),
    ],
)
def test_dates_agree_with_pandas(layout):
    seconds = np.random.default_rng(0).integers(0, 2 * 10**9, 300)
    texts = [date.strftime(layout) for date in pd.to_datetime(seconds, unit="s")]
    dates = pd.to_datetime(texts, format=layout.replace("+05:30", "%z"), utc=True)
    assert typed(texts, "issue_d").tolist() == dates.tz_localize(None).tolist()


def test_dates_by_custom():
    assert typed(["01.02.2024"])[0] == pd.Timestamp("2024-02-01")
    monthly = pd.date_range("2011-10", periods=8, freq="MS")
    assert typed(monthly.strftime("%m/%d/%Y")).tolist() == monthly.tolist()
    assert typed(["40908"], "LoanDate")[0] == pd.Timestamp("2011-12-31")
    assert typed(["40908"], "income")[0] == 40908
    assert typed(["Jun-55"])[0] == pd.Timestamp("1955-06-01")


@pytest.mark.parametrize(
    "values",
    [
        ["00123", "456"],
        ["12345678901234567890", "12345678901234567891"],
        ["NONE", "OWN", "Missing"],
        ["070xx", "951xx"],
        ["2000-5000", "1-3 years", "10-100"],
        ["6 months", "2 years"],
        ["13.5%", "0.135"],
        ["A+", "A", "A-"],
        ["2023-02-30", "2023-13-01"],
    ],
)
def test_text_survives(values):
    assert typed(values).tolist() == values


def test_words_among_many_numbers():
    numbers = list(map(str, range(100)))
    assert typed(numbers + ["withheld", "not asked"] * 25).isna().sum() == 50
    with pytest.raises(InputError, match="row 101, has 'twelve'"):
        typed([*numbers, "twelve"])
    with pytest.raises(InputError, match="'€5', in another unit"):
        typed([*(f"${n}" for n in numbers), "€5"])


def test_levels_take_their_commonest_spelling():
    merged = typed(["own  home", "Own home", "Own home", "Café", "Cafe\u0301.", "Café"])
    assert merged.tolist() == ["Own home"] * 3 + ["Café"] * 3


def test_typing_in_memory_leaves_the_original_and_is_done_once():
    table = pd.DataFrame({"a": ["5%", "6%"], 7: [1, 2], "c": ["x", "y"]}, index=[9, 9])
    once = type_columns(table)
    assert once["a"].tolist() == [5, 6] and once.index.tolist() == [9, 9]
    assert table["a"].tolist() == ["5%", "6%"] and not table.attrs
    twice = type_columns(once)
    assert_frame_equal(twice, once)
    assert twice.attrs == once.attrs
    assert type_columns(table[:0]).shape == (0, 3)
    with pytest.raises(InputError, match="Two columns are called 'a'"):
        type_columns(table[["a", "a"]])


def test_simulated_export_agrees_with_pandas(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 2**16)
    write_export(tmp_path / "export.csv", 2000, 40)
    table = read_loans(tmp_path / "export.csv")
    plain = pd.read_csv(tmp_path / "export.csv", skiprows=1, nrows=2000)
    assert table.shape == (2000, 40)
    same = [*plain.select_dtypes("number"), "desc", "emp_title", "loan_status"]
    assert_frame_equal(table[same], plain[same])
    assert table["interest_rate"].equals(plain["interest_rate"].str[:-1].astype(float))


def test_text_that_grows_in_decoding_is_read_whole(read, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 1000)
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 1000)
    rows = "".join(f"{n},{'€' * 50}\r\n" for n in range(500))
    table = read(f"a,b\r\n{rows}".encode("cp1252"), encoding="cp1252")
    assert table["a"].tolist() == list(range(500))
    assert set(table["b"]) == {"€" * 50} and not table.attrs["notes"]
    with pytest.raises(InputError, match="runs past the limit"):
        read("a,b\n1,2\n3," + "x" * 9000 + "\n4,5\n")


def test_real_files_keep_every_row_and_number(outside):
    paths = sorted(outside.glob("*.csv*"))
    assert paths
    for path in paths:
        table, plain = read_loans(path), pd.read_csv(path, low_memory=False)
        assert table.shape == plain.shape
        numbers = plain.select_dtypes("number")
        assert_frame_equal(table[numbers.columns], numbers, check_dtype=False)
