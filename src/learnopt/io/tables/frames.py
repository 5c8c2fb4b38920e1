"""A pandas or polars frame as a table. Neither library is imported."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from learnopt.io.tables.cells import cell_of
from learnopt.io.tables.grids import Column
from learnopt.io.tables.kinds import FRAME_PATH
from learnopt.io.tables.reader import table_of_columns
from learnopt.io.tables.table import Table

_FEW_COLUMNS = 16


def table_of(frame: Any, path: Path = FRAME_PATH) -> Table:
    """What `read_table` gives for the same table in a file. `path` names it in messages."""
    names, is_polars = list(frame.columns), hasattr(frame, "iter_rows")
    columns = [*map(_from_polars, frame.iter_columns())] if is_polars else _pandas_columns(frame)
    if is_labelled := _has_labelled_rows(frame):
        columns[:0] = map(Column, frame.index.to_frame().astype(object).to_numpy(copy=True).T)
        # Beside labels that are numbers, an empty corner could be a matrix's diagonal.
        unnamed = "id" if frame.index.dtype.kind in "iu" else ""
        names = [*(name or unnamed for name in frame.index.names), *names]
    header = None if is_bare(frame) else [str(cell_of(name)) for name in names]
    table = table_of_columns(path, header, columns, range(len(frame)))
    return table if is_polars or is_labelled else replace(table, index=np.array(frame.index))


def _pandas_columns(frame: Any) -> list[Column]:
    """pandas is slow to hand out a column, so a matrix's are taken together."""
    if frame.shape[1] <= _FEW_COLUMNS:
        return [_from_pandas(series) for _, series in frame.items()]
    places, columns = defaultdict(list), dict[int, Column]()
    for place, dtype in enumerate(frame.dtypes):
        places[dtype if _is_plain_number(dtype) else None].append(place)
    for dtype, alike in places.items():
        part = frame.iloc[:, alike]
        if dtype is None:
            found = [_from_pandas(series) for _, series in part.items()]
        else:
            found = list(map(Column, np.array(part.to_numpy().T, order="C")))
        columns.update(zip(alike, found, strict=True))
    return [columns[place] for place in sorted(columns)]


def _is_plain_number(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def _from_pandas(series: Any) -> Column:
    if _is_plain_number(series.dtype):
        return Column(series.to_numpy(copy=True))
    values = np.array(series.array.astype(object), object)
    values[np.asarray(series.array.isna())] = None
    return Column(values)


def _from_polars(series: Any) -> Column:
    is_array = str(series.dtype) in ("Float64", "Int64") and not series.null_count()
    return Column(np.array(series.to_numpy()) if is_array else series.to_list())


def numbering_of(frame: Any) -> Literal["given", "default"] | None:
    """For a pandas frame with 0, 1, 2... on both axes, whether its user gave it those labels."""
    if hasattr(frame, "iter_rows") or not is_bare(frame) or list(frame.index) != list(frame):
        return None
    kinds = {type(axis).__name__ for axis in frame.axes}
    return "default" if kinds == {"RangeIndex"} else "given"


def is_bare(frame: Any) -> bool:
    """Whether a frame has no names of its own, as one that was made from an array."""
    names, positions = list(frame.columns), range(len(frame.columns))
    unnamed = names in (list(positions), [f"column_{position}" for position in positions])
    return unnamed and not _has_labelled_rows(frame)


def _has_labelled_rows(frame: Any) -> bool:
    """An unnamed index of numbers only counts the rows, unless the columns have the same ones."""
    if hasattr(frame, "iter_rows"):
        return False
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        return True
    top = list(map(str, frame.columns))
    if len(frame) and str(frame.index[0]) not in top:
        return False
    side = list(map(str, frame.index))
    return set(side) == set(top) and not side == top == list(map(str, range(len(side))))
