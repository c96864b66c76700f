"""The command line: its output, its refusals, and the real tables that we test on."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from p2plib.cli import build_parser, main
from p2plib.datasets import simulate_loans
from p2plib.study.terminal import progress


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loans = simulate_loans(800, signal=2).table[["interest_rate", "gender", "default"]]
    loans.rename(columns={"interest_rate": "coût\x1b[2J"}).to_csv(
        "loans.csv", index=False, encoding="cp1252"
    )
    return ["select", "loans.csv", "--encoding", "cp1252", "--resamples", "2"]


def findings_in(folder):
    return json.loads(Path(folder, "findings.json").read_bytes())


def test_writes_its_files_and_prints_safely(file, capsys):
    assert main([*file, "-k", "1"]) == 0
    printed, errors = capsys.readouterr()
    assert "The target is 'default'" in printed and not errors
    assert "coût\\x1b[2J" in printed and "\x1b" not in printed
    assert sorted(os.listdir("p2plib-report")) == [
        "findings.json",
        "report.html",
        "scorecard.json",
    ]
    record = findings_in("p2plib-report")
    assert record["factors"] == ["coût\x1b[2J"]
    assert record["provenance"]["file"] == "loans.csv"


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--target", "defualt"], "Did you mean 'default'"),
        (["--target", "gender"], "--bad"),
        (["-k", "few"], "invalid int value"),
        (["--method", "best"], "invalid choice"),
        (["--out", "loans.csv/report"], "Cannot write"),
        (["--out", "loans.csv", "--target", "absent"], "Cannot write"),
    ],
)
def test_bad_input_gets_status_2_one_message_and_no_files(file, capsys, more, message):
    assert main([*file, *more]) == 2
    printed, errors = capsys.readouterr()
    assert message in errors and errors.count("\n") == 1 and not printed
    assert os.listdir() == ["loans.csv"]


@pytest.mark.parametrize("header", ["a,b", "status,default"])
def test_asks_for_the_target_unless_one_column_is_obvious(file, capsys, header):
    Path("loans.csv").write_text(f"{header}\n1,0\n2,1\n", encoding="utf-8")
    assert main(file) == 2
    assert "Name the outcome with --target" in capsys.readouterr().err


def test_an_interruption_while_writing_leaves_earlier_output_whole(file, monkeypatch):
    Path("out").mkdir()
    for name in ("report.html", "findings.json"):
        Path("out", name).write_text("earlier", encoding="utf-8")
    write = Path.write_text

    def interrupted(path, text, **options):
        write(path, text[:10], **options)
        if "findings" in path.name:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_text", interrupted)
    assert main([*file, "-k", "1", "--out", "out"]) == 130
    assert [path.read_bytes() for path in Path("out").iterdir()] == [b"earlier"] * 2


def test_progress_shows_on_a_terminal_and_then_clears(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    with progress() as show:
        show("Working")
    assert terminal.getvalue() == "\r\x1b[KWorking\r\x1b[K"


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "p2plib", "select", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--target" in run.stdout and "numpy" not in run.stderr


def test_the_manual_names_every_option(capsys):
    with pytest.raises(SystemExit):
        build_parser().parse_args(["select", "--help"])
    options = {w for w in capsys.readouterr().out.split() if w.startswith("--")}
    manual = (Path(__file__).parents[1] / "book" / "command_line.md").read_text("utf-8")
    assert [name for name in options - {"--help"} if f"`{name}" not in manual] == []


def select(out, *arguments):
    status = main(["select", *map(str, arguments), "--resamples=0", f"--out={out}"])
    assert status == 0
    return findings_in(out)


def test_with_no_file_it_studies_the_bundled_loans(tmp_path):
    record = select(tmp_path, "-k", 2)
    assert "total_pymnt" in record["set_aside"]
    assert record["rows"]["used"] == 42_535
    assert record["design"]["horizon_months"] is None
    assert record["design"]["mean_outcome"] == pytest.approx(6431 / 42_535)
    assert 0.65 < record["holdout"]["auc"] < 0.72


def test_a_raw_export_loses_its_leaks_and_gets_a_horizon(outside, tmp_path):
    record = select(tmp_path, outside / "lending_club_wide_2000.csv")
    assert {"id", "recoveries", "last_fico_range_high"} <= set(record["set_aside"])
    assert record["factors"][0] in ("int_rate", "grade", "sub_grade")
    assert record["design"]["running_loans"] == 777
    assert record["design"]["horizon_months"] == 24
    assert 0.55 < record["holdout"]["auc"] < 0.8


def test_a_dated_export_is_tested_out_of_time(outside, tmp_path):
    file = outside / "lending_club_2018_dated.csv.gz"
    record = select(tmp_path, file, "--date", "issue_d", "-k", 3)
    assert record["design"]["first_test_date"] > "2018-06"
    assert 0.66 < record["holdout"]["auc"] < 0.76


def test_loans_too_young_to_learn_from_are_refused(outside, tmp_path, capsys):
    file = outside / "lending_club_2018q1.csv.gz"
    assert main(["select", str(file), f"--out={tmp_path}"]) == 2
    assert "Too few defaults" in capsys.readouterr().err


def test_a_status_that_is_not_default_draws_a_caution(outside, tmp_path):
    record = select(tmp_path, outside / "renrendai.csv", "-k", 2)
    assert record["rows"]["excluded"] == {"blank outcome": 2264}
    assert "pastsuccess" in record["set_aside"]
    assert any("Most loans count as bad" in text for text in record["cautions"])


def test_platforms_seen_every_month_draw_a_caution(outside, tmp_path):
    file = outside / "wdzj_platData.csv"
    record = select(tmp_path, file, "--target", "incomeRate", "-k", 3)
    assert record["holdout"]["r2_interval"][0] > 0
    assert any("Related rows" in text for text in record["cautions"])


def test_a_tilde_means_the_home_folder(file, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    assert main([*file, "--out=~/study"]) == 0
    assert main(["score", "~/study", *file[1:4], "--out=~/scores.csv"]) == 0
    assert sorted(os.listdir("home")) == ["scores.csv", "study"]


def test_running_out_of_memory_gets_a_message(file, capsys, monkeypatch):
    def too_much(*arguments, **options):
        raise MemoryError

    monkeypatch.setattr("p2plib.reading.read_loans", too_much)
    assert main(file) == 2
    assert "Out of memory" in capsys.readouterr().err


def test_a_closed_pipe_ends_quietly_with_the_files_written(file):
    command = [sys.executable, "-m", "p2plib", *file]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        run.stdout.close()
        assert run.stderr.read() == b""
    assert findings_in("p2plib-report")["format"] == 1
