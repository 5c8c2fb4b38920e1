import json
import tracemalloc
from math import inf

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import learnopt
from learnopt import InputError
from learnopt.routing.metrics import Metric

POINTS = [[1.5, 2], [30, -4], [5, 6], [7, 8]]
COSTS = [[0, 1, 2], [3, 0, inf], [-5, 6.5, 0]]
STOPS = "id,name,lat,lon\n31,A,1,2\n7,B,3,4\n20,C,5,6\n"
ABC = ["A", "B", "C"]


def lines(template, header=""):
    rows = (template.format(x=x, y=y, i=i + 1, name="ABCD"[i]) for i, (x, y) in enumerate(POINTS))
    return "\n".join([header, *rows])


@pytest.mark.parametrize(
    ("text", "options", "first_label", "geographic"),
    [
        (lines("{x},{y}"), {}, "0", False),
        (lines("{i} {x} {y}"), {}, "1", False),
        (lines("Stop {i} a,{x},{y}"), {}, "Stop 1 a", False),
        (lines("{name},{x},{y}"), {"format": "latlon"}, "A", True),
        (lines("{y},{x},{name}"), {"columns": "lon,lat,name"}, "A", True),
        (lines("9,{y},{x},{name}"), {"columns": "4,3,2"}, "A", False),
        (lines("00{i},{y},{x},9", "ID,Long,LAT,demand"), {}, "001", True),
        (lines("{i},{name},{x},{y}", "stop_id,stop_name,stop_lat,stop_lon"), {}, "A", True),
        (lines("{i},{name},{x},{y}", "id,name,x,y"), {"columns": "id"}, "1", False),
        (lines("{x},{y},1,2", "x,y,weight,value"), {}, "0", False),
        (lines("{x},{y},1,2", "lat,lng,x,y"), {"columns": "lng,lat"}, "0", True),
        (lines("{name},{x},{y}", "Ort,Ost,Nord"), {"columns": ["Ost", "Nord"]}, "A", False),
        (lines("{name},{y},{x}", "name,X,Y"), {"format": "latlon"}, "A", True),
    ],
)
def test_stops(read, text, options, first_label, geographic):
    instance = read(text, **options)
    assert instance.points.tolist() == POINTS
    assert instance.labels_of([0]) == [first_label]
    assert instance.metric is (Metric.GREAT_CIRCLE if geographic else Metric.EXACT)


@pytest.mark.parametrize(
    ("text", "size"),
    [("3,4", 1), ("x,y\n3,4", 1), ("0,0\n3,4", 2), ("A,0,0\nB,3,0", 2), ("0,0\n3,4\n0,0", 3)],
)
def test_a_few_stops_are_not_a_matrix(read, text, size):
    assert read(text).points.shape == (size, 2)


def test_the_airports(data):
    instance = learnopt.read(data / "places/2011_february_us_airport_traffic.csv")
    assert (instance.size, instance.labels[:2]) == (221, ["ORD", "ATL"])
    assert instance.cost_matrix()[0, 1] == pytest.approx(976, abs=1)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("0,1,2\n3,0,\n-5,6.5,0", None),
        ("-;1;2;\n3;-;null;\n-5;6,5;-;", None),
        ("inf 1 2\n3 inf Inf\n-5 6.5 inf", None),
        ("0,1,2\n0,1,2\n3,0,\n-5,6.5,0".replace("0,1,2", "A,B,C", 1), ABC),
        ("A,0,1,2\nB,3,0,\nC,-5,6.5,0", ABC),
        ("Minutes,,,\n,A,B,C\nA,,1,2\nB,3,,\nC,-5,6.5,", ABC),
        ("from/to,c,A,B\nA,2,9,1\nB,,3,9\nC,9,-5,6.5", ABC),
        ('"A" "B" "C"\n"A" 0 1 2\n"B" 3 0 Inf\n"C" -5 6.5 0', ABC),
        (",A,B,C,Remarks\nA,0,1,2,checked\nB,3,0,,\nC,-5,6.5,0,shut at 5", ABC),
        ("street,stop,A,Notes,B,C,demand\nu,A,0,,1,2,9\nv,B,3,,0,,9\nw,C,-5,,6.5,0,9", ABC),
        ("C,B,A,\n2,1,0,A\n,0,3,B\n0,6.5,-5,C", ABC),
        ("id,7,3,5,town\n7,0,1,2,u\n3,3,0,,v\n5,-5,6.5,0,w", ["7", "3", "5"]),
        (",,X,Y,Z\n,X,0,1,2\n,Y,3,0,\n,Z,-5,6.5,0", ["X", "Y", "Z"]),
        (",7,3,5\n7,0,1,2\n3,3,0,\n5,-5,6.5,0", ["7", "3", "5"]),
        ("id,1,2,3\n1,,1,2\n2,3,,\n3,-5,6.5,", ["1", "2", "3"]),
        ("From,To,Cost\nA,B,1\nA,C,2\nB,A,3\nC,A,-5\nC,B,6.5\nC,C,-", ABC),
        ("A,B,1\nA,C,2\nB,A,3\nB,C,\nC,A,-5\nC,B,6.5", ABC),
        (json.dumps({"durations": [[0, 1, 2], [3, 0, None], [-5, 6.5, None]]}), None),
    ],
)
def test_costs(read, text, labels):
    instance = read(text)
    assert (instance.costs.tolist(), instance.labels) == (COSTS, labels)


def test_a_symmetric_matrix_with_an_empty_diagonal_has_no_labels(read):
    assert read(",9,4,6\n9,,1,2\n4,1,,3\n6,2,3,").costs[0].tolist() == [0, 9, 4, 6]


@pytest.mark.parametrize(
    "text",
    [
        ",1,\n2,,\n3,4,",
        "A,,1,\nB,2,,\nC,3,4,",
        ",A,B,C,\nA,,1,,\nB,2,,,\nC,3,4,,",
        "id,1,2,3\n1,,1,\n2,2,,\n3,3,4,",
    ],
)
def test_the_empty_column_of_a_stop_that_cannot_be_reached_is_no_margin(read, text):
    assert read(text).costs.tolist() == [[0, 1, inf], [2, 0, inf], [3, 4, 0]]


def test_a_spare_column_of_numbers_is_left_out_once_it_cannot_be_a_stop(read):
    text = ",A,B,stock,C\nA,0,1,9,2\nB,3,0,9,\nC,-5,6.5,9,0"
    with pytest.raises(InputError, match=r"'stock' \(column 4\) has no row.*matrix --columns 1"):
        read(text)
    assert read(text, format="matrix", columns="1").costs.tolist() == COSTS
    assert read(STOPS, matrix=text).costs.tolist() == COSTS


@pytest.mark.parametrize(
    "text",
    [",A,B,C\nA,0,,\nB,5,0,\nC,2,3,0", ",A,B,C\nA,-,5,2\nB,,-,3\nC,,,-", "0,,\n5,0,\n2,3,0"],
)
def test_a_matrix_with_one_triangle_left_empty_is_symmetric(read, text):
    assert read(text).costs.tolist() == [[0, 5, 2], [5, 0, 3], [2, 3, 0]]


def test_one_inf_in_an_empty_triangle_makes_it_one_way(read):
    costs = read(",a,b,c\na,0,1,2\nb,inf,0,3\nc,,,0\n").costs
    assert np.isinf(costs[np.tril_indices(3, -1)]).all()


def test_a_triangle_of_inf_is_one_way(read):
    assert read(",A,B,C\nA,0,1,2\nB,inf,0,3\nC,inf,inf,0").costs[2].tolist() == [inf, inf, 0]


def test_which_spellings_in_a_table_of_legs_are_one_stop(read):
    assert read("from,to,km\nLe Café,B,1\nB,Le\u00a0Cafe\u0301,2").labels == ["Le Café", "B"]
    with pytest.raises(InputError, match="line 3: 'a' and 'A' could be one stop or two"):
        read("from,to,km\nA,B,1\nB,a,2")
    assert read("from,to,km\nA,B,1\nB,A,1\nB,a,2\na,A,5").labels == ["A", "B", "a"]


def test_legs_given_once(read):
    assert read("from,to,km\nA,B,1\nA,C,2\nB,C,3").costs.tolist()[2] == [2, 3, 0]
    ring = "from,to,km\nA,B,1\nB,C,2\nC,A,3"
    assert read(ring, format="legs").costs.tolist()[2] == [3, inf, 0]
    assert read(ring, format="edges").costs.tolist()[2] == [3, 2, 0]


def test_cost_chooses_between_duration_and_distance(read):
    places = [{"location": [13.4, 52.5]}, {"location": [2.3, 48.9]}]
    reply = {"durations": [[0, 1], [2, 0]], "distances": [[0, 3], [4, 0]], "sources": places}
    for text in (json.dumps(reply), "from,to,duration,distance\nA,B,1,3\nB,A,2,4"):
        assert read(text, cost="duration").costs[1, 0] == 2
        assert read(text, cost="distance").costs[1, 0] == 4
        with pytest.raises(InputError, match="--cost"):
            read(text)
    assert read(json.dumps(reply), cost="distance").latlon.tolist() == [[52.5, 13.4], [48.9, 2.3]]


@pytest.mark.parametrize(
    "matrix",
    [
        "0,1,2\n3,0,\n-5,6.5,0",
        ",C,A,B\nC,0,-5,6.5\nA,2,0,1\nB,,3,0",
        ",7,20,31\n7,,,3\n20,6.5,,-5\n31,1,2,",
        "0,1,2\n0,1,2\n3,0,\n-5,6.5,0",
        "from,to,cost\nC,B,6.5\nA,B,1\nA,C,2\nB,A,3\nC,A,-5",
        json.dumps({"distances": [[0, 1, 2], [3, 0, None], [-5, 6.5, 0]]}),
    ],
)
def test_a_matrix_beside_the_stops_takes_their_order(read, matrix):
    instance = read(STOPS, matrix=matrix)
    assert (instance.costs.tolist(), instance.labels) == (COSTS, ABC)
    assert instance.latlon.tolist() == [[1, 2], [3, 4], [5, 6]]


def test_stops_beside_a_matrix_need_no_coordinates(read):
    instance = read("name,phone\nB,1\nA,2", matrix=",A,B\nA,0,1\nB,2,0")
    assert (instance.costs.tolist(), instance.points) == ([[0, 2], [1, 0]], None)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("lat,lon\n1,2\n122.42,37", {}, "line 3: latitude 122.42 is outside.*swapped"),
        ("lat,lon\n1,2000", {}, "line 2: longitude 2000"),
        ("x,y\n1,1e200", {}, "line 2: the coordinate 1e.200 is over the limit"),
        (",A,B,C\nA,0,,\nB,1,0,", {}, "'C' .* has no row. Is it truncated"),
        (",A,B\nA,0\nB,1", {}, "line 1: this row must have"),
        ("lat,latitude,lon\n1,2,3", {}, "--columns"),
        ("x,y,lat,lon\n1,2,3,4", {}, "both x, y and latitude.*--columns"),
        ("a,b\n1,2\n3,4", {}, "Its columns are: 'a', 'b'.*--columns"),
        ("1,5,6\n2,7,8\n3,9,1", {}, "could be a cost matrix or stops.*--format"),
        ("0,5\n5,0", {}, "could be a cost matrix or stops.*--format"),
        ("5,1,2\n9,3,4\n2,5,6\n4,7,8", {}, "3 columns of numbers.*--columns"),
        (",1,2,3\n1,,5,6\n2,5,,7\n3,6,7,", {}, "line 1: .* could be the stops' labels"),
        ("0,1,2\n3,0\n5,6,0", {}, "line 2: this row has 2 cells, and others have 3"),
        ("0,1,2,3\n3,0,1,1\n5,6,0,1", {}, "line 3: .* 3 rows and 4 columns"),
        (",A,B,C\nA,0,1,2\nB,1,0,2", {}, "line 3: .* 2 rows and 3 columns"),
        (",A,B,C\nA,0,1,2\nB,1,0,2\nD,1,2,0", {}, "line 4: the row 'D' has no column"),
        (",A,B,C\nA,0,n/a,2\nB,1,0,2\nC,1,2,0", {}, "line 2: 'n/a' .* not a cost"),
        ("0,1,2\n3,0,NaN\n5,6,0", {}, "line 2: 'NaN' .* not a cost"),
        ("0,1,2\n3,0,1\n5,-inf,0", {}, "line 3: -inf is not a cost"),
        ("from,to,cost\nA,B,1\nB,A,1\nA,B,2", {}, "line 2: .* again with another cost"),
        ("from,to,cost\nA,B,1\nB,A.,1", {}, "line 3: .* could be one stop or two"),
        ("from,to,cost\nA,B,1\nB,\uff21,1", {}, "line 3: .* could be one stop or two"),
        ("from,to,cost\nA,B,1\nB,C,1\nC,A,2", {}, "--format legs for one-way"),
        (STOPS, {"matrix": "0,1\n1,0"}, "it has 3 stops, and .*costs.csv has 2"),
        (STOPS, {"matrix": ",A,B\nA,0,1\nB,1,0"}, "line 4: the stop 'C' is not in"),
        (STOPS, {"matrix": STOPS}, "holds stops, and --matrix needs"),
        (",A,B\nA,0,1\nB,1,0", {"matrix": ",A,B\nA,0,1\nB,1,0"}, "--matrix does not apply"),
        (STOPS, {"cost": "distance"}, "--cost does not apply"),
        (STOPS, {"sheet": "one"}, "--sheet does not apply"),
        (STOPS, {"format": "kml"}, "Unknown --format"),
        ("item,weight,value\nA,1,2\nB,3,4", {}, "--capacity"),
        ('{"code": "NoTable"}', {}, "answered with an error, 'NoTable"),
        ('{"durations":\n[[0, 1], [', {}, "line 2: not valid JSON"),
        ('{"durations": [[0, 1], [1]]}', {}, "Row 1: it has 1 entries"),
        ('{"durations": [[0, NaN], [1, 0]]}', {}, "Row 0: nan is not a cost"),
    ],
)
def test_a_fault_names_its_cause(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


@pytest.mark.parametrize("where", ["costs", "one row", "nested", "locations"])
def test_a_long_text_in_a_reply_is_named_in_little_memory(read, where):
    row = ["soon" * 5000, *[1] * 99]
    reply = {
        "costs": {"durations": [row, *[[1] * 100] * 99]},
        "one row": {"durations": row * 10},
        "nested": {"durations": [[row]] * 10},
        "locations": {"durations": [[0]], "sources": [{"location": [*row, *[1] * 900]}]},
    }[where]
    tracemalloc.start()
    try:
        with pytest.raises(
            InputError, match=r"must be numbers: .*soon|must be rows|Row 1"
        ) as error:
            read(json.dumps(reply))
        assert tracemalloc.get_traced_memory()[1] < 50 * 2**20
    finally:
        tracemalloc.stop()
    assert len(str(error.value)) < 400


@st.composite
def matrices(draw):
    size = draw(st.integers(2, 6))
    cost = st.integers(-9, 2**31 - 1) | st.floats(0, 1e6) | st.just(inf)
    return np.array(draw(st.lists(cost, min_size=size**2, max_size=size**2)), float).reshape(
        size, -1
    )


@given(matrices(), st.sampled_from(",;\t"), st.sampled_from(["", "inf", "null"]), st.randoms())
def test_a_labelled_matrix_reads_back_in_any_column_order(read, costs, delimiter, blank, random):
    labels = ["Ann", "x", "y", "007", "To", "Zoë"][: len(costs)]
    order = random.sample(range(len(costs)), len(costs))
    rows = [["", *(labels[column] for column in order)]]
    for label, row in zip(labels, costs[:, order].tolist(), strict=True):
        rows.append([label, *(blank if cost == inf else repr(cost) for cost in row)])
    instance = read("\n".join(map(delimiter.join, rows)))
    np.fill_diagonal(costs, 0)
    below = np.tri(len(costs), k=-1, dtype=bool)
    one_triangle = any((np.isinf(costs) == half).all() for half in (below, below.T))
    if one_triangle and not blank and len(costs) > 2:
        costs = np.minimum(costs, costs.T)
    for half in (below, below.T) if len(costs) > 2 else ():
        filled = (costs != 0) & np.isfinite(costs)
        if not costs[half].any() and filled[half.T].mean() > 0.5:
            costs = np.where(half, costs.T, costs)
    assert (instance.costs.tolist(), instance.labels) == (costs.tolist(), labels)


SAMPLES = [
    STOPS,
    "1 2 3\n2 4,5 5\n3 1 1\n4 0 0",
    "0;1;2\n3;0;\n-5;6,5;0",
    ",A,B,C\nA,0,1,2\nB,3,0,\nC,5,6,0",
    "town,,A,B,notes\nu,A,0,,x\nv,B,3,0,",
    ",1,2\n1,0,5\n2,5,0",
    "from,to,cost\nA,B,1\nB,A,2\nB,C,3",
    '{"durations":[[0,1],[null,0]],"sources":[{"location":[1,2]},{"location":[3,4]}]}',
    "DIMENSION:2\nEDGE_WEIGHT_TYPE:GEO\nNODE_COORD_SECTION\n1 0 0\n2 1 1\nFIXED_EDGES_SECTION\n1 2",
    "DIMENSION:2\nEDGE_WEIGHT_TYPE:EXPLICIT\nEDGE_WEIGHT_FORMAT:UPPER_ROW\nEDGE_WEIGHT_SECTION\n5",
]
PIECES = [*'\n\n,,; \t"#0123A.-[]{}:²', "", "", "nan", "inf", "1e999", "x", "null", "EOF"]
OPTIONS = [{}] * 6 + [{"columns": c} for c in ("1", "2,3", "1,2,3", "a,x,y", "from,to,c", "")]
OPTIONS += [{"format": f} for f in ("matrix", "legs", "edges", "latlon", "tsplib", "osrm")]


@st.composite
def damaged(draw):
    text = draw(st.sampled_from(SAMPLES))
    for _ in range(draw(st.integers(0, 3))):
        at, cut = draw(st.integers(0, len(text))), draw(st.sampled_from([0, 1, 1, 2, 5, 99]))
        text = text[:at] + draw(st.sampled_from(PIECES)) + text[at + cut :]
    return text


@settings(max_examples=600)
@given(damaged(), st.sampled_from(OPTIONS), st.none() | damaged())
def test_a_damaged_file_gives_a_sound_instance_or_a_message(read, text, options, matrix):
    try:
        instance = read(text, matrix=matrix, **options)
    except InputError:
        return
    if instance.problem == "tsp":
        costs = instance.cost_matrix()
        assert costs.shape == (instance.size, instance.size)
        assert (costs > -inf).all()
        assert len(instance.labels_of(range(instance.size))) == instance.size > 0
