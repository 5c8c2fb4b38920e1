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
