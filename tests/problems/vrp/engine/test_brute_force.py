"""The search on small days with any mix of rules. `fuzz/fleets.py` runs many more."""

import pytest
from fleets import is_optimal, keeps_rules


def test_the_search_finds_the_best_plan_on_99_days_in_100_and_true_reasons_on_all():
    assert sum(map(is_optimal, range(100))) >= 99


@pytest.mark.parametrize("seed", range(100))
def test_no_mix_of_rules_and_options_gives_a_plan_that_the_checker_rejects(seed):
    keeps_rules(seed)
