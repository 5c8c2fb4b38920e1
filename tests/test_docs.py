"""The manual's commands and examples run as they are written."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from learnopt.cli.main import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
RUNNABLE = [
    "README.md",
    "docs/tutorial.md",
    "docs/how-to/fleets.md",
    "docs/how-to/waves.md",
    "docs/how-to/tours.md",
    "docs/how-to/knapsacks.md",
    "docs/how-to/integer-programs.md",
    "docs/how-to/compare-solvers.md",
    "docs/how-to/policies.md",
    "docs/explanation/tour-search.md",
]
PROVEN = re.compile(r"\S+: (optimal|infeasible), ")


def blocks(page, language):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    return [text for name, text in fenced if name == language]


def untimed(text):
    return re.sub(r" in [\d.]+ s$|^Wrote .*\n", "", text, flags=re.M)


@pytest.mark.parametrize("page", RUNNABLE)
def test_commands_and_examples(page, tmp_path, monkeypatch, capsys):
    """What a page prints is compared where it is proven. A search's result may change."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    saved = r"Save this as `(.*?)`.*?^```\w+\n(.*?)^```"
    for name, content in re.findall(saved, (ROOT / page).read_text(), re.M | re.S):
        (tmp_path / name).write_text(content)
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"(?:^|bin/)learnopt (.*)", "".join(blocks(page, "sh")), re.M)
    # These need Python 3.12, and tests/routing/roads runs them.
    commands = [command for command in commands if "--roads" not in command]
    assert commands
    printed = []
    for command in commands:
        with pytest.raises(SystemExit) as stopped:
            main(shlex.split(command, comments=True))
        assert stopped.value.code == int(command.partition("# exits with")[2] or 0), command
        printed.append(untimed(capsys.readouterr().out))
    for shown in filter(PROVEN.match, blocks(page, "text")):
        assert untimed(shown) in printed
    for example in blocks(page, "python"):
        exec(example, {})


def test_ci_runs_the_readmes_test_command():
    [command] = [
        line for line in "".join(blocks("README.md", "sh")).splitlines() if "pytest" in line
    ]
    assert command in (ROOT / ".ci/run").read_text()


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.relative_to(ROOT).as_posix()
)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [
        page for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()}" not in readme
    ] == []


def test_the_example_of_an_environment():
    [example] = blocks("docs/how-to/branching.md", "python")
    exec(example, names := {})
    assert names["terminated"]


def test_the_map_of_methods_names_real_files():
    paths = re.findall(r"`(\w+/[\w/.]*)`", (ROOT / "docs/explanation/papers.md").read_text())
    assert len(paths) > 30
    assert [p for p in paths if not (ROOT / "src/learnopt" / p).exists()] == ["src/learnopt/"]
