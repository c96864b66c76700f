"""Student notebooks and slides, made from the real chapters."""

import nbformat
import pytest

from tests.test_notebooks import CHAPTERS
from tools.slides import deck, passages
from tools.student import without_solutions

every_chapter = pytest.mark.parametrize("path", CHAPTERS[1:], ids=lambda p: p.stem)


@every_chapter
def test_students_get_every_exercise_and_no_solution(path):
    chapter = nbformat.read(path, 4)
    student = without_solutions(chapter)
    nbformat.validate(student)
    text = nbformat.writes(student)
    assert "<summary>Solution" not in text
    assert '"solution"' not in text
    blanks = sum(not cell.source for cell in student.cells)
    assert blanks == nbformat.writes(chapter).count("### Exercise")
    assert blanks == text.count("### Exercise")


@every_chapter
def test_slides_hold_the_figures_and_no_solution(path):
    page = deck(path)
    assert page.count("data:image/png") >= 3
    assert "<summary>Solution" not in page
    assert '.ipynb"' not in page


def test_an_equation_stays_with_the_sentence_before_it():
    sentence = "word " * 200
    first, second = passages(f"{sentence}\n\n$$ a = b $$\n\n## Next\n\nMore.")
    assert first.strip().endswith("$$ a = b $$")
    assert second.startswith("## Next")
