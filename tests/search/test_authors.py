import pytest

from gont.actions.erase import Author
from search.report.authors import same_author


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Иванов А.Б.", "А. Б. Иванов"),
        ("Иванов А.Б.", "А.Б.Иванов"),
        ("Иванов А.Б.", "Иванов, Андрей Борисович"),
        ("Петров П.П., А. Б. Сидорова", "Анна Борисовна Сидорова"),
        ("Smith, J. R.", "John Robert Smith"),
        ("Иванов, А. Б.", "иванов а.б."),
        ("Ёлкин Пётр", "Елкин, Петр"),
        ("Иванова, Марина", "Марина Иванова"),
        ("Петров П.П.", "Иванов А.Б., Петров П.П. и Сидоров С.С."),
        ("Сидоров С.С.", "Иванов А.Б., Петров П.П. и Сидоров С.С."),
        ("Петров", "Иванов, Петров"),
        ("K. Brown", "Adams, J., Brown, K., & Cole, M."),
        ("Jane Doe", "Smith, John and Doe, Jane"),
        ("Jane Doe", "John Smith, Jane Doe, and Ann Lee"),
        ("Иванов А.Б.", "Иванов А.Б. и др."),
        ("student-2", "student-1, student-2"),
        ("李华", "王明、李华"),
    ],
)
def test_one_person(one, other):
    assert same_author(one, other)
    assert same_author(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Иванов А.Б.", "Иванов Б.А."),
        ("Иванов Б.А.", "Иванов Андрей Борисович"),
        ("Иванов Алексей Борисович", "Иванов Андрей Борисович"),
        ("J. Smith", "John Smith"),
        ("А. Б. Иванов", "Иванов, Б. А."),
        ("Иванов А.Б.", "Иванова А.Б."),
        ("Smith, John", "Doe, John"),
        ("Иванов, Иван", "Петров, Иван"),
        ("Иванова, Марина", "Петрова, Марина"),
        ("Иванов А.Б. и др.", "Петров П.П. и др."),
        ("Adams, J., Brown, K.", "Cole, J."),
        ("ann.lee@example.org", "lee.ann@example.org"),
        (",", ";"),
    ],
)
def test_two_people(one, other):
    assert not same_author(one, other)


def test_erasing_by_initials_reaches_no_full_name():
    assert Author("Иванов А.Б.").wrote("А. Б. Иванов", None)
    assert not Author("Иванов А.Б.").wrote("Иванов Андрей Борисович", None)
