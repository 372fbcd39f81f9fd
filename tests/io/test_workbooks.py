import datetime

import pytest
from openpyxl import Workbook

from kegcl.errors import KegclError
from kegcl.qa._reading.question_files import read_question_file

HEADER = ["Question", "A", "B", "C", "Answer"]


def saved(folder, *sheets, change=lambda book: None):
    book = Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(folder / "Quiz.XLSX")
    return folder / "Quiz.XLSX"


def test_cells_are_read_as_they_show(tmp_path):
    rows = [
        ["Quiz 3"],
        [],
        HEADER,
        ["How much?", 2, 0.1 + 0.2, 0.5, "B"],
        [],
        ["When?", datetime.date(2020, 1, 2), True, 0.25],
        *[["?", "x_x000D_y", "z"]] * 30,
        [None] * 7 + ["a note"],
    ]

    def as_percentage(book):
        book["Sheet1"]["D4"].number_format = "0%"
        book["Sheet1"]["D6"].number_format = '0.00"%"'

    read = read_question_file(saved(tmp_path, rows, change=as_percentage))
    assert [(row.question.choices, row.answer, row.place.line) for row in read[:3]] == [
        (["2", "0.3", "50%"], 1, 4),
        (["2020-01-02", "True", "0.25"], None, 6),
        (["x y", "z"], None, 7),
    ]


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ([[HEADER], [["notes"]]], "several sheets with content .'Sheet1', 'Sheet2'"),
        ([[HEADER, ["?", "x", "y", "=1+1", "A"]]], ":2: the formula '=1.1' has no stored result"),
        ([[HEADER, ["?", "x", "y", "z", "D"]]], ":2: the answer 'D' names none"),
        ([], "holds no questions"),
    ],
)
def test_faults_name_their_cause(tmp_path, sheets, message):
    with pytest.raises(KegclError, match=message):
        read_question_file(saved(tmp_path, *sheets))
