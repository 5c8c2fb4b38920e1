import datetime as dt
from math import inf

import pytest

from learnopt import Break, InputError


@pytest.mark.parametrize(
    ("header", "cells", "window"),
    [
        ("window_start,window_end", "9:30,14:00", [570, 840]),
        ("Ready,Due", "9:30 AM,2 pm", [570, 840]),
        ("earliest,latest", "0930,1400", [570, 840]),
        ("from,to", "930,14:00", [570, 840]),
        ("opens,closes", "9.30,14:00", [570, 840]),
        ("window_start (h),window_end (h)", "9.5,14", [570, 840]),
        ("window", "9:30-14:00", [570, 840]),
        ("Time slot", "9:30 \u2013 2pm", [570, 840]),
        ("window", "1-3pm", [780, 900]),
        ("window", "11-1pm", [660, 780]),
        ("window", "9-5", [540, 1020]),
        ("window", "11:00-1:00", [660, 780]),
        ("window", "1-3", [780, 900]),
        ("window", "after 2", [840, inf]),
        ("Slot", "AM", [300, 720]),
        ("Slot", "p.m.", [720, inf]),
        ("Zeitfenster", "8-12 Uhr", [480, 720]),
        ("Créneau", "de 8h30 à 12h", [510, 720]),
        ("Van,Tot", "08:00,10:00", [480, 600]),
        ("Hora de inicio,Hora de fin", "8,17", [480, 1020]),
        ("Window (from),Window (to)", "9:00,5:00", [540, 1020]),
        ("ready (hhmm),due (hhmm)", "930,1400", [570, 840]),
        ("Opening hours,Slot", "8:00-11:00,AM", [480, 660]),
        ("window", "Mon-Fri 8-17; Sat 9-12", [480, 1020]),
        ("window,date", "Mo-Fr 8-17; Sa 9-12,2027-01-09", [540, 720]),
        ("Must finish by,service", "12:00,45", [-inf, 675]),
        ("Booked for", "10:30", [630, 630]),
        ("Pas avant", "10:30", [630, inf]),
        ("Appointment", "10:30", [630, 630]),
        ("Opening hours", "24h", [-inf, inf]),
        ("window", "before 12:00", [-inf, 720]),
        ("window_start,window_end", "9:30,-", [570, inf]),
        ("window_start,window_end", "23:00,1:00", [1380, 1500]),
        ("window_start,window_end", "2027-03-01 23:00,2027-03-02 1:00", [1380, 1500]),
        ("window_start,window_end", "1/3/2027 23:00,2/3/2027 1:00", [1380, 1500]),
        ("window_start,window_end", "3/1/2027 11:00 PM,3/2/2027", [1380, 1440]),
        ("window_start,window_end", "2027-03-01T09:30+01:00,2027-03-01T13:00Z", [570, 840]),
        ("window_start,window_end", "1900-01-01 09:30,1900-01-01 14:00", [570, 840]),
        ("window", "2027-03-01 09:30 - 14:00", [570, 840]),
    ],
)
def test_a_window_as_people_write_it(day, header, cells, window):
    instance = day(f"{header}||{cells}", speed=60)
    assert instance.clock
    assert instance.stops.windows[1].tolist() == window


def test_dates_give_the_first_day(day):
    instance = day("ready||2027-03-02 09:00|2027-03-01 10:00", speed=60)
    assert instance.first_day == dt.date(2027, 3, 1)
    assert instance.stops.windows[1:, 0].tolist() == [1980, 600]


def test_plain_numbers_are_in_the_unit_of_the_distances(day):
    instance = day("ready,due,service|0,1236,0|912.5,967,90")
    assert (instance.clock, instance.pace) == (False, 1)
    assert instance.stops.windows.tolist() == [[0, 1236], [912.5, 967]]


def test_a_night_shift_takes_its_windows_and_its_break_past_midnight(day):
    vans = "shift,break_minutes,break_from,break_until|22:00-6:00,30,1:00,2:00"
    instance = day("window||23:00-23:30|1:00-3:00|12:00-13:00", vans, speed=60)
    (van,) = instance.fleet
    assert (van.shift_start, van.shift_end, van.rest) == (1320, 1800, Break(30, 1500, 1560))
    assert instance.stops.windows[1:].tolist() == [[1380, 1410], [1500, 1620], [720, 780]]


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("service", "7.5"),
        ("service", "0:07:30"),
        ("Service time (s)", "450"),
        ("duration", "7.5 min"),
        ("Time at stop", "7.5 min"),
        ("Sosta (min)", "7.5"),
        ("Est. Hours", "0.125"),
        ("Standzeit (Sek.)", "450"),
    ],
)
def test_service_is_in_minutes(day, header, cell):
    assert day(f"{header}||{cell}", speed=60).stops.service.tolist() == [0, 7.5]


@pytest.mark.parametrize(
    ("stops", "options", "message"),
    [
        ("window||9:00-12:00", {"speed": None}, "no speed is guessed"),
        ("window||14:00-9:00", {}, "line 3: window ends at '9:00', before it starts.*33:00"),
        ("Opening hours||Tue-Sat 9-17", {"role": ["Opening hours=window"]}, "the days planned"),
        ("Opening hours||Tue-Sat 9-17", {}, "Opening hours=window"),
        ("window||soon", {}, "line 3: window is 'soon'"),
        ("window_start||morning", {}, "line 3: window_start is 'morning'"),
        ("ready,due||930,1400", {}, "could be minutes, or a time of day"),
        ("ready,due||540,1020", {"shift": "8:00-17:00"}, "ready is '540'"),
        ("||", {"shift": "early"}, "--shift: shift is 'early'"),
    ],
)
def test_a_time_that_is_unclear_is_refused(day, stops, options, message):
    with pytest.raises(InputError, match=message):
        day(stops, **{"speed": 60, **options})


@pytest.mark.parametrize(("opens", "latest_return"), [("8:30", 540), ("9:00", inf)])
def test_a_depot_that_closes_before_any_stop_opens_only_bounds_leaving(day, opens, latest_return):
    instance = day(f"window|8:00-9:00|{opens}-10:00", speed=60)
    leaves, latest, _, returns = instance.hours_of(instance.fleet[0])
    assert (leaves, latest, returns) == (480, 540, latest_return)
