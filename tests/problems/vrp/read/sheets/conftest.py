import shlex

import pytest

import learnopt


@pytest.fixture
def day(tmp_path, monkeypatch):
    """Reads stops on a line, 10 km apart, from a header and rows that are parted by `|`."""
    monkeypatch.chdir(tmp_path)

    def read(stops="||", vehicles=2, **options):
        header, *rows = stops.split("|")
        names = ["Depot", *"ABCDEFGH"]
        lines = [f"{names[at]},{10 * at},0,{row}" for at, row in enumerate(rows)]
        (tmp_path / "stops.csv").write_text("\n".join([f"name,x,y,{header}", *lines]), "utf-8")
        if isinstance(vehicles, str):
            (tmp_path / "vans.csv").write_text(vehicles.replace("|", "\n"), "utf-8")
            vehicles = "vans.csv"
        return learnopt.read("stops.csv", vehicles=vehicles, **options)

    return read


@pytest.fixture
def export(tmp_path, monkeypatch):
    """Reads two tables whose rows are parted by `|`. It adds any options that a question prints.

    It returns the instance, and those options.
    """
    monkeypatch.chdir(tmp_path)

    def read(stops, vehicles=1, **options):
        (tmp_path / "stops.csv").write_text(stops.replace("|", "\n"), "utf-8")
        if isinstance(vehicles, str):
            (tmp_path / "vans.csv").write_text(vehicles.replace("|", "\n"), "utf-8")
            vehicles = "vans.csv"
        options = {"vehicles": vehicles, "speed": 30, **options}
        try:
            return learnopt.read("stops.csv", **options), []
        except learnopt.InputError as error:
            if not (last := str(error).split("\n")[-1]).startswith("  --"):
                raise
            words = shlex.split(last)
        for flag, value in zip(words[::2], words[1::2], strict=True):
            name = flag.removeprefix("--")
            options[name] = [*options.get(name, []), value] if name in ("role", "where") else value
        return learnopt.read("stops.csv", **options), words[1::2]

    return read
