import pytest

from nlusift.sparsity.search import least_lambda
from nlusift.sparsity.settings import Search


def search_for(threshold, **settings):
    tried = []

    def works(lam):
        tried.append(lam)
        return lam >= threshold

    return least_lambda(works, Search(max_fits=8, **settings)), tried


@pytest.mark.parametrize("step", range(1, 25))
def test_the_papers_grid_is_searched_exactly_within_eight_fits(step):
    found, tried = search_for(step / 1000 - 1e-9, start=0.004, grid=0.001, tolerance=0)
    assert found == step / 1000
    assert len(set(tried)) == len(tried) <= 8


@pytest.mark.parametrize("threshold", [0.00003, 0.0002, 0.0011, 0.02])
def test_a_tolerance_bounds_the_overshoot(threshold):
    found, _ = search_for(threshold, start=0.0004, grid=0.00001, tolerance=0.5)
    assert threshold <= found <= 1.5 * threshold


def test_when_nothing_works_the_search_ends_at_one():
    assert search_for(2, start=0.004, grid=0.001, tolerance=0) == (1, [0.004, 0.008, 0.032, 0.128, 0.512, 1])
