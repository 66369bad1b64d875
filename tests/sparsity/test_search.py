import pytest

from nlusift.sparsity.pruning import Search
from nlusift.sparsity.search import lambda_for_size, least_lambda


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


@pytest.mark.parametrize("power", [0.3, 0.6, 1.0])
@pytest.mark.parametrize("wanted", [40, 400, 3000])
def test_a_size_is_met_within_its_tolerance(power, wanted):
    def size_at(lam):
        return min(5000, round(200 * (lam / 0.001) ** -power))

    found = lambda_for_size(size_at, wanted, Search(start=0.001, grid=1e-9, tolerance=0.05, max_fits=8))
    assert size_at(found) == pytest.approx(wanted, rel=0.05)


def test_a_size_that_no_lambda_gives_ends_at_the_nearest():
    search = Search(start=0.001, grid=1e-9, tolerance=0.05, max_fits=8)
    assert lambda_for_size(lambda lam: 100 if lam < 0.01 else 10, 70, search) < 0.01
