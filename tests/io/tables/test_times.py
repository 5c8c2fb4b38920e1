import pytest

from learnopt.io.tables.times import as_clock, clock_minutes, duration_minutes


@pytest.mark.parametrize(
    "cell", ["9:30", "09:30:00", "9.30", "9h30", "0930", "9:30 AM", "9:30a.m.", "9:30a"]
)
def test_half_past_nine(cell):
    assert clock_minutes(cell) == 570


def test_noon_midnight_and_the_next_day():
    assert list(map(clock_minutes, ["12am", "12 PM", "9p", "25:00"])) == [0, 720, 1260, 1500]
    assert list(map(clock_minutes, ["9", "9:60", "13pm", "", "9A"])) == [None] * 5


def test_durations():
    cells = ["1:05", "1:05:00", "1h05", "1 h 5 min", "1h 5m", "65 mins", "3900 s"]
    assert set(map(duration_minutes, cells)) == {65}
    assert list(map(duration_minutes, ["65", "20m", "", "1,200 min"])) == [None] * 4
    assert as_clock(134.6) == "2:15"
