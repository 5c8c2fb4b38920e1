import json
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnopt import InputError, Model, load_model
from learnopt.core import model as model_file

MODEL = Model("m", "tsp", {"kind": "guide"}, {"w": np.ones(5, np.float32)})


@pytest.mark.parametrize(
    ("shape", "description"),
    [([10**6, 10**6], json.dumps(MODEL.describe())), ([0], "[" * 100_000), ([0], "[]")],
    ids=["huge layer", "nested", "no description"],
)
def test_a_header_that_lies_is_refused(tmp_path, shape, description):
    tensor = {"dtype": "F32", "shape": shape, "data_offsets": [0, 4 * int(np.prod(shape))]}
    header = json.dumps({"__metadata__": {"learnopt": description}, "w": tensor}).encode()
    (tmp_path / "m").write_bytes(struct.pack("<Q", len(header)) + header)
    with pytest.raises(InputError, match="not a learnopt model, or a damaged one"):
        load_model(tmp_path / "m")


def test_a_file_over_the_limit_is_refused(tmp_path, monkeypatch):
    MODEL.save(tmp_path / "m")
    monkeypatch.setattr(model_file, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="over the limit"):
        load_model(tmp_path / "m")


@given(st.integers(0, 280), st.binary(max_size=2))
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, at, junk):
    MODEL.save(path := tmp_path_factory.getbasetemp() / "damaged")
    whole = path.read_bytes()
    path.write_bytes(whole[:at] + junk + whole[at + len(junk) :] if junk else whole[:at])
    try:
        model = load_model(path)
    except InputError:
        return
    assert model.kind
    assert all(np.isfinite(array).all() for array in model.weights.values())
