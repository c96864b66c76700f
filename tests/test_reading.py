import bz2
import gzip
import io
import json
import lzma
import struct
import zipfile
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

from p2plib import read_loans
from p2plib.errors import InputError
from p2plib.reading import limits, stream, type_columns
from p2plib.reading.plain import read_plain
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
).astype({"issued": "M8[us]"})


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
    "spaces": CLEAN.replace(",,", ",NA,").replace(",", " "),
    "aligned": CLEAN.replace(",,", ',"",').replace(",", "   ").replace("\n", " \n  "),
    "spaces and commas": CLEAN.replace(",,", ",NA,")
    .replace(",", " ")
    .replace(".", ","),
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
    "missing word": CLEAN.replace(",,", ",Missing,"),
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
        writer.sheets["Sheet1"]["XFD7000"] = "x"
    with pytest.raises(InputError, match=r"too large.*max 100000000"):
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
        "Column 'a.1' has '--' as missing (1).",
    ]


@pytest.mark.parametrize(
    "content, shape",
    [
        (CLEAN + "114,,,,,\n", (4, 6)),
        ("job,a,b\nnurse,1,2\nTotal Fitness,3,\n", (2, 3)),
        ("use,a,b,c,d,e\nnew car,1,2,3,4,5\nnew car,1,,,,\n", (2, 6)),
        ("credit,a\nAverage,1\nPoor,2\nAverage,3\n", (3, 2)),
        ("id,a,b\n#1,2,3\n#2,,\n", (2, 3)),
        ('a,b\n1,5" disk\n2,"x, ""y"""\n', (2, 2)),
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
        (CLEAN.replace("NONE", '"NONE'), "Line 2 opens a quote"),
        (CLEAN.replace("NONE,", 'NONE,"'), "Line 2 opens a quote"),
        (CLEAN.replace(",好", ',"好'), "Line 2 opens a quote"),
        ("a,b,c,d\n" + "1,2,3,4\n" * 4 + "1,2,3\n" * 2, "Line 6 has 3 .*empty cells"),
        (CLEAN.encode("utf-16-le").decode("ascii", "ignore"), "not plain text"),
        ("a;b\n1.234;x\n", r"'a', line 2, .* 1\.234 or 1234.*--decimal"),
        ("a,b\n01/02/2024,x\n", "1 February 2024 or 2 January 2024.*--date-order"),
        ("a,b\n1,x\n\n2,x\n3,x\n1O,x\n", "'a', line 6, has '1O'.*--missing.*--text"),
    ],
)
def test_refusals_name_the_place_and_the_remedy(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    "odd",
    [
        *("7", "", "-0.5", "1e3", "1.234", "+5", "12.0", " 4", '"4"', "007", '"07"'),
        *("0x1F", "1234567890123456", "9" * 25, "NaN", "inf", "NA", "true", "-", "5-"),
        *("\n", "1\n,,\n1,2", "1\nTotal,2", "1\nn,rate,x\n1,2"),
    ],
)
def test_a_file_of_numerals_reads_as_it_does_the_long_way(read, odd):
    def outcome(reader, source):
        try:
            table = reader(source)
        except InputError as error:
            return str(error)
        return table.to_csv(), table.dtypes.tolist(), table.attrs

    rows = "".join(f"{n},{n / 4},{n % 9}\n" for n in range(2000))
    content = f"n,rate,x\n{rows}1,2,{odd}\n1,2,3\n"
    assert outcome(read, content) == outcome(read_loans, io.StringIO(content))


@pytest.mark.parametrize("header", ["a,a", "a,", "a, b", "a,issue_d", "1.5,2", "a;b,c"])
def test_the_short_cut_leaves_odd_names_to_the_long_way(tmp_path, header):
    (path := tmp_path / "loans.csv").write_text(f"{header}\n1,40908\n", "utf-8")
    assert read_plain(path) is None


def test_the_short_cut_agrees_with_pandas(tmp_path):
    (path := tmp_path / "loans.csv").write_bytes(b'"a",b c,d\r\n1,.5,\r\n2,,\r\n')
    assert_frame_equal(read_plain(path), pd.read_csv(path))


@pytest.mark.parametrize("seed", range(60))
def test_the_short_cut_for_plain_numbers_changes_nothing(seed, monkeypatch):
    numerals = ["1.234", "0.125", "7", "-3", "+2.5", "1e3", "1.5E2", ".5", "5.", "inf"]
    numerals += ["007", "0", "2,5", "1,234", "0x1F", "1234567890123456", "NaN", ""]
    values = np.random.default_rng(seed).choice(numerals, 2).tolist()
    quick = typed(values, decimal=",")
    for module in ("numbers", "table"):
        monkeypatch.setattr(f"p2plib.reading.{module}.read_numerals", lambda *_: None)
    assert quick.equals(typed(values, decimal=","))


def test_options_settle_doubts(read):
    content = "a;b;c;d\n1.234;01/02/2024;-999;5\n"
    table = read(content, decimal=",", date_order="month", missing="-999", text=["d"])
    assert table.iloc[0].fillna("none").tolist() == [
        *(1234, pd.Timestamp("2024-01-02"), "none", "5")
    ]
    for options in ({"decimal": ";"}, {"date_order": "dmy"}, {"encoding": "hex"}):
        with pytest.raises(InputError, match=repr(*options.values())):
            read(content, **options)
    with pytest.raises(InputError, match="Did you mean 'amount'"):
        read(CLEAN, text=["amuont"])


@pytest.mark.parametrize("values", [[1.234, -999], ["1.234", "-999.0"]])
def test_a_number_can_mark_a_missing_value(values):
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
    monkeypatch.setattr(stream, "BLOCK_BYTES", 2**16)
    bomb = gzip.compress(b"a,b\n" * 10**7)
    with pytest.raises(InputError, match=r"too large.* bytes or more"):
        read(bomb * 1000, "bomb.csv.gz")
    monkeypatch.setattr(stream, "HARMLESS_BYTES", 2**15)
    with pytest.raises(InputError, match="bytes for each packed byte"):
        read(gzip.compress(b"a,b\n" + b"0,0\n" * 10**6), "bomb.csv.gz")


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
        ([1.234, "2,500", None], [1.234, 2500, np.nan]),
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
    texts = [day.strftime(layout) for day in pd.to_datetime(seconds, unit="s")]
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
        ["Q101", "Q205"],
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
    with pytest.raises(InputError, match=r"'€5', among numbers such as '\$0'"):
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
    monkeypatch.setattr(stream, "BLOCK_BYTES", 2**16)
    write_export(tmp_path / "export.csv", 2000, 40)
    table = read_loans(tmp_path / "export.csv")
    plain = pd.read_csv(tmp_path / "export.csv", skiprows=1, nrows=2000)
    assert table.shape == (2000, 40)
    same = [*plain.select_dtypes("number"), "desc", "emp_title", "loan_status"]
    assert_frame_equal(table[same].where(table[same].notna()), plain[same])
    assert table["interest_rate"].equals(plain["interest_rate"].str[:-1].astype(float))


def test_text_that_grows_in_decoding_is_read_whole(read, monkeypatch):
    monkeypatch.setattr(stream, "BLOCK_BYTES", 1000)
    rows = "".join(f"{n},{'€' * 50}\r\n" for n in range(500))
    table = read(f"a,b\r\n{rows}".encode("cp1252"), encoding="cp1252")
    assert table["a"].tolist() == list(range(500))
    assert set(table["b"]) == {"€" * 50} and not table.attrs["notes"]
    monkeypatch.setitem(limits.LIMITS, "characters in a line", 900)
    with pytest.raises(InputError, match="characters in a line"):
        read("a,b\n1,2\n3," + "x" * 9000 + "\n4,5\n")


def test_a_block_never_ends_inside_a_cell(read, monkeypatch):
    monkeypatch.setattr(stream, "BLOCK_BYTES", 50)
    rows = "".join(f'{n},"one\ntwo ""2""\nthree",x\n' for n in range(40))
    assert read(f"a,b,c\n{rows}")["b"].tolist() == ['one\ntwo "2"\nthree'] * 40
    with pytest.raises(InputError, match="Line 122 has 4 cell"):
        read(f"a,b,c\n{rows}1,2,3,4\n")


WRITERS = {
    "dta": lambda table, file: table.to_stata(file, write_index=False, version=118),
    "feather": lambda table, file: table.to_feather(file),
    "parquet": lambda table, file: table.to_parquet(file),
    "jsonl": lambda t, f: t.to_json(f, lines=True, orient="records", date_format="iso"),
    "xlsx": lambda table, file: table.to_excel(file, index=False),
    "csv": lambda table, file: table.to_csv(file, index=False),
}


def saved(table, ending):
    WRITERS[ending](table, file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("ending", WRITERS)
def test_each_format_by_name_compressed_and_as_an_open_file(read, ending):
    content = saved(EXPECTED, ending)
    for table in (
        read(content, f"loans.{ending}"),
        read(gzip.compress(content), f"loans.{ending}.gz"),
        read_loans(io.BytesIO(content)),
    ):
        assert_frame_equal(table, EXPECTED, check_dtype=False)
        assert [dtype.kind for dtype in table.dtypes] == list("OffMOO")
    with pytest.raises(InputError):
        read(content[:45], f"loans.{ending}")


def test_an_open_file_stays_open(tmp_path):
    (tmp_path / "loans.csv.gz").write_bytes(gzip.compress(CLEAN.encode("gbk")))
    with gzip.open(tmp_path / "loans.csv.gz", "rt", encoding="gbk") as file:
        assert_frame_equal(read_loans(file), EXPECTED)
        assert not file.closed


def test_sas_transport_keeps_its_zeros(read):
    def header(kind, tail="0" * 30):
        return f"HEADER RECORD*******{kind:8}HEADER RECORD!!!!!!!{tail}"

    day = "01JAN20:00:00:00"
    cards = [
        *(header("LIBRARY"), "SAS     SAS     SASLIB".ljust(64) + day, day),
        *(header("MEMBER", f"{1600000000140:030}"), header("DSCRPTR")),
        *("SAS     LOANS   SASDATA".ljust(64) + day, day),
        header("NAMESTR", "0000000001" + "0" * 20),
    ]
    start = "".join(card.ljust(80) for card in cards).encode()
    column = struct.pack(">4h8s", 1, 0, 8, 1, b"BAD     ").ljust(160, b"\0")
    zero, one = bytes(8), b"\x41\x10" + bytes(6)
    values = (zero + one + zero).ljust(80)
    content = start + column + header("OBS").ljust(80).encode() + values
    assert read(content, "loans.xpt")["BAD"].tolist() == [0, 1, 0]


@pytest.mark.parametrize("ending", ["dta", "feather", "parquet"])
def test_an_ordered_categorical_keeps_its_order(read, ending):
    order = ["low", "medium", "high"]
    risk = pd.Categorical(["high", "low", "medium"], order, ordered=True)
    table = type_columns(read(saved(pd.DataFrame({"risk": risk}), ending), "loans"))
    assert table["risk"].cat.ordered and list(table["risk"].cat.categories) == order
    assert type_columns(table, missing="low")["risk"].isna().tolist() == [0, 1, 0]


def test_a_quantity_with_one_stata_label_is_a_quantity(tmp_path):
    table = pd.DataFrame({"income": [-9, 100, 250]})
    table.to_stata(tmp_path / "loans.dta", value_labels={"income": {-9: "unknown"}})
    income = read_loans(tmp_path / "loans.dta")["income"]
    np.testing.assert_array_equal(income, [np.nan, 100, 250])


def test_spaces(read):
    table = read('"a" "b"\n"1" 5 "new car"\n"2" 6 "boat"\n"3" 7 NA\n')
    assert table["a"].tolist() == [5, 6, 7] and table["b"][0] == "new car"
    assert list(read("loan id,use\n1,new car\n2,old car\n")) == ["loan id", "use"]
    with pytest.raises(InputError, match="Line 7 has 3 cell"):
        read("a b c d\n" + "1 2 3 4\n" * 5 + "1   3 4\n" * 3)


@pytest.mark.parametrize(
    "content, name, message",
    [
        (b"$FL2@(#) IBM SPSS\0\2", "loans.csv", "SPSS.*read_spss"),
        (gzip.compress(b"X\n\0\0\0\3", mtime=0), "loans.rds", r"\(R\).*write\.csv"),
        (b'[{"a": 1, "b": 2}]', "loans.json", "JSON.*read_json"),
        (b"<html><table>", "loans.xls", "HTML.*read_html"),
        (b"SQLite format 3\0", "loans", "SQLite.*read_sql"),
        (bytes(range(255, -1, -1))[3:], "loans.bin", "binary"),
    ],
)
def test_a_format_that_we_do_not_read_is_named(read, content, name, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(content, name)
    assert "--encoding" not in str(refusal.value)


def test_a_parquet_folder(tmp_path):
    table = pd.DataFrame({"rate": [1.5, 2.5, 3.5], "year": [2011, 2011, 2012]})
    table.to_parquet(tmp_path / "loans", partition_cols=["year"])
    assert_frame_equal(read_loans(tmp_path / "loans"), table)


def test_the_year_9999(read, tmp_path):
    days = [datetime(2011, 12, 1), datetime(9999, 12, 31)]
    table = pa.table({"time": days, "day": [day.date() for day in days]})
    pq.write_table(table, tmp_path / "a.pq", use_deprecated_int96_timestamps=True)
    for loans in (
        read_loans(tmp_path / "a.pq"),
        type_columns(table.to_pandas(types_mapper=pd.ArrowDtype)),
        read(
            "time,day\n2011-12-01 00:00:00.000000000,12/1/2011\n9999-12-31,12/31/9999"
        ),
    ):
        assert loans["time"].tolist() == loans["day"].tolist() == days
        assert set(loans.dtypes) == {np.dtype("M8[us]")}


@pytest.mark.parametrize(
    "quarter", ["2007Q3", "2007-Q3", "2007 q3", "Q3 2007", "Q3/07"]
)
def test_a_quarter_is_its_first_day(quarter):
    assert typed([quarter])[0] == pd.Period("2007Q3").start_time


def test_an_open_document_sheet(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p>'
    row = f"<table:table-row>{(cell + '</table:table-cell>') * 2}</table:table-row>"
    rows = row.format("a", "b") + row.format("5%", "x")
    with zipfile.ZipFile(path := tmp_path / "loans.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml", f'<table:table table:name="S">{rows}</table:table>'
        )
    assert read_loans(path).to_dict("list") == {"a": [5], "b": ["x"]}


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "loans.xlsx") as writer:
        EXPECTED.to_excel(writer, sheet_name="Loans", index=False)
        pd.concat([EXPECTED] * 9).to_excel(writer, sheet_name="Old", index=False)
        writer.sheets["Old"].sheet_state = "hidden"
    assert_frame_equal(read_loans(path), EXPECTED)
    assert len(read_loans(path, sheet="Old")) == 27


def test_merged_cells_are_filled_down(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "loans.xlsx") as writer:
        EXPECTED.to_excel(writer, index=False, startrow=2, startcol=1)
        writer.sheets["Sheet1"]["B1"] = "Our loans"
        writer.sheets["Sheet1"].merge_cells("B1:G2")
        writer.sheets["Sheet1"].merge_cells("F5:F6")
    table = read_loans(path)
    assert_frame_equal(table, EXPECTED)
    assert "1 merged cell" in notes(table)


def test_python_and_arrow_types_become_plain():
    given = pd.DataFrame(
        {
            "rate": [Decimal("1.234"), None],
            "day": [date(2011, 12, 1), None],
            "count": [3, None],
            "home": pd.Categorical(["1", "2"]),
        },
        index=[5, 5],
    )
    plain = given.assign(
        rate=[1.234, np.nan], day=np.array(["2011-12-01", None], "M8[us]")
    )
    backed = pa.table(given).to_pandas(types_mapper=pd.ArrowDtype).set_axis([5, 5])
    for table in (given, backed):
        assert_frame_equal(type_columns(table, decimal=","), plain)


def test_the_spelling_of_one_file_reads_the_next(read):
    study = read("a;b;c\n0,5;13/02/2024;-9\n", missing=[-9])
    spelling = json.loads(json.dumps(type_columns(study).attrs["spelling"]))
    assert spelling == {"decimal": ",", "date_order": "day", "missing": ["-9"]}
    row = read("a;b;c\n1.234;01/02/2024;-9\n", **spelling).iloc[0]
    assert row.dropna().tolist() == [1234, pd.Timestamp("2024-02-01")]
    monthly = pd.date_range("2011-10", periods=8, freq="MS").strftime("%m/%d/%Y")
    spelling = type_columns(pd.DataFrame({"day": monthly})).attrs["spelling"]
    assert spelling == {"decimal": None, "date_order": "month", "missing": []}


def test_only_the_named_columns_are_converted(read):
    content = "a;b;c;d\n5%;1.234;03;Rent\n6%;NA;4;RENT\n"
    table = read(content, convert=["a", "c", "d"], text=["c", "d"])
    assert table.to_dict("list") == {
        "a": [5, 6],
        "b": ["1.234", "NA"],
        "c": ["03", "4"],
        "d": ["Rent", "RENT"],
    }
    assert type_columns(table, decimal=",")["b"][0] == 1234
    with pytest.raises(InputError, match="no column 'e'"):
        read(content, convert=["e"])


@pytest.mark.parametrize("word", ["None", "unknown"])
def test_a_lone_word_is_missing_where_a_number_is_expected(read, word):
    content = f"income,home,other\n{word},{word},{word}\n"
    options = {"convert": ["income", "home"], "text": ["home"]}
    for table in (
        read(content, **options),
        read(saved(read(content), "parquet"), "loans.parquet", **options),
        type_columns(read(content), **options),
    ):
        assert table["income"].dtype == float and table["income"].isna().all()
        assert table["home"][0] == table["other"][0] == word


def test_a_missing_label_stays_missing():
    given = pd.Series(["own", None, np.nan], dtype=object)
    assert typed(given).isna().tolist() == [False, True, True]


def test_labels_that_never_repeat_are_left_alone():
    mixed = [*map(str, range(100, 130)), "a7", "A7"]
    assert typed(mixed).tolist() == mixed


def test_a_table_that_was_read_can_be_changed(read):
    table = read("a,b\n1,2.5\n3,4.5\n")
    table.loc[0, ["a", "b"]] = 9
    assert table.to_numpy().tolist() == [[9, 9], [3, 4.5]]


def test_real_files_keep_every_row_and_number(outside):
    paths = sorted(outside.glob("*.csv*"))
    assert paths
    for path in paths:
        table, plain = read_loans(path), pd.read_csv(path, low_memory=False)
        assert table.shape == plain.shape
        numbers = plain.select_dtypes("number")
        assert_frame_equal(table[numbers.columns], numbers, check_dtype=False)


def test_lines_may_lack_their_last_empty_cells(read):
    whole = 'a,b,c,d,e,f\n1,x,5,4,,\n2,"y\nz",6,7,8,\n3,x,7,8,9,1\n4,y,8,2,,\n'
    trimmed = whole.replace(",,\n", "\n").replace(",\n", "\n")
    table = read(trimmed)
    pd.testing.assert_frame_equal(table, read(whole))
    assert "3 lines, from line 2 on" in table.attrs["notes"][0]
    with pytest.raises(InputError, match="Line 7 has 2 cell"):
        read(trimmed + "6,broken\nword,1,2,3,4\n")


def test_both_decimal_marks_are_read_unless_a_value_has_two_meanings():
    table = pd.DataFrame({"x": ["1.5", "2,5", "3"], "y": ["1.5", "2,5", "1.234"]})
    typed = type_columns(table)
    assert typed["x"].tolist() == [1.5, 2.5, 3]
    assert typed["y"].tolist() == table["y"].tolist()


def test_a_column_that_changes_its_unit_half_way_is_refused():
    rates = [f"{n / 4}%" for n in range(20, 80)] + [str(n / 400) for n in range(20, 70)]
    with pytest.raises(InputError, match=r"row 61, has '0\.05'"):
        type_columns(pd.DataFrame({"rate": rates}))
