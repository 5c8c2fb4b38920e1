import json
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from learnopt.evaluation.report import Costs, EvaluationReport, headline
from learnopt.evaluation.report_page import write_page
from learnopt.evaluation.verdict import verdict_on


@pytest.mark.parametrize("count", [4, 12, 30])
def test_noise_seldom_wins_and_a_real_gain_does(count):
    rng = np.random.default_rng(count)

    def wins(gain):
        sizes = rng.lognormal(0, 1, count)
        theirs, ours = sizes * rng.lognormal(0, 0.2, (2, count))
        return verdict_on(list(theirs), list(ours / gain), 1.0).wins

    assert sum(wins(1) for _ in range(100)) <= 9
    assert sum(wins(2) for _ in range(20)) >= 19


def test_three_instances_prove_nothing():
    assert not verdict_on([9, 9, 9], [1, 1, 1], 1.0).wins


def report(names):
    costs = [(name, Costs([8.0 * n, 4.0 * n, 1.0 * n])) for n, name in enumerate(names, 1)]
    parts = {"settings": "kept", "branch": "kept", "cut": "not tried"}
    curves = {"loss": [(0, 2.0), (1, 1.0)]}
    return EvaluationReport(
        "default SCIP", "seconds", 1e-9, parts, ["settings", "branch"], costs, (), curves
    )


def test_results_credit_each_part_and_name_no_instance():
    results = report(["secret-a", "secret-b"]).results()
    assert [results["speedup"], results["low"], results["high"]] == pytest.approx([8, 8, 8])
    assert [part["speedup"] for part in results["added"].values()] == pytest.approx([2, 4])
    assert (results["wins"], results["losses"]) == (2, 0)
    assert results["worst"] == pytest.approx(8)
    assert "secret" not in json.dumps(results)


def test_results_are_strict_json_however_little_was_tested():
    for names in ([], ["one"]):
        results = json.loads(json.dumps(report(names).results(), allow_nan=False))
        assert results["high"] is None
        assert "default SCIP" in headline(results)


def test_the_headline_says_how_many_test_instances_it_leaves_out():
    whole = report(["a", "b"])
    cut_off = ("c", Costs([9, 9, 9], unfinished=[0, 1, 2]))
    assert "on 2 test instances" in headline(whole.results())
    assert "2 of 3 test" in headline(replace(whole, costs=[*whole.costs, cut_off]).results())


def test_the_page_needs_no_other_file_and_keeps_names_as_text(tmp_path):
    name, tags, links, text = "<script>$a$ & b", [], [], []

    class Reader(HTMLParser):
        handle_data = text.append

        def handle_starttag(self, tag, attributes):
            tags.append(tag)
            links.extend(value for key, value in attributes if key.endswith(("href", "src")))

    write_page(report([name, "b"]), name, tmp_path / "report.html")
    Reader().feed((tmp_path / "report.html").read_text())
    assert text.count(name) == 3
    assert tags.count("svg") == 2
    assert "script" not in tags
    assert all(link.startswith("#") for link in links)
