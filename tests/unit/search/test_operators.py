import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termsieve.errors import InputError
from termsieve.masks import pack, unpack
from termsieve.search.bits import draw, odds
from termsieve.search.genetic import Genetic, flip_chances
from termsieve.search.operators import crossover, mutate, tournament
from termsieve.search.settings import SearchSettings
from termsieve.search.space import Space


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_bits_come_up_at_their_chances_and_independently(rng):
    chances = np.tile([0, 0.001, 0.05, 0.3, 0.5, 0.99, 1], 10)
    bits = unpack(draw(odds(chances), 100_000, rng), 70)
    assert (abs(bits.mean(axis=0) - chances) <= 4 * np.sqrt(chances * (1 - chances) / 1e5)).all()
    assert abs(np.corrcoef(bits[:, 3::7].T) - np.eye(10)).max() < 0.02


def test_gain_mutation_adds_informative_terms_and_drops_the_others(rng):
    add, drop = flip_chances(np.array([0, 0.5, 1]), SearchSettings(strategy="ig"))
    for bit, expected in ((False, [0.05, 0.075, 0.1]), (True, [0.1, 0.075, 0.05])):
        mutants = mutate(pack(np.full((100_000, 3), bit)), 1, odds(add), odds(drop), rng)
        assert (unpack(mutants, 3) != bit).mean(axis=0) == pytest.approx(expected, abs=0.004)


def test_only_the_given_share_of_offspring_mutates(rng):
    half = odds(np.full(200, 0.5))
    sizes = unpack(mutate(pack(np.zeros((5000, 200), bool)), 0.3, half, half, rng), 200).sum(axis=1)
    assert (sizes > 0).mean() == pytest.approx(0.3, abs=0.02)
    assert sizes[sizes > 0].mean() == pytest.approx(100, abs=1)


def test_uniform_crossover_deals_out_the_parents_bits(rng):
    parents = rng.random((2000, 100)) < 0.5
    children = unpack(crossover(pack(parents), 0.5, None, rng), 100)
    assert (
        children.reshape(-1, 2, 100).sum(axis=1) == parents.reshape(-1, 2, 100).sum(axis=1)
    ).all()
    assert (children != parents).any(axis=1).mean() == pytest.approx(0.5, abs=0.05)


def test_guided_crossover_follows_its_guide_only_where_parents_differ(rng):
    parents = pack(np.tile(np.array([[1, 1, 1, 0], [0, 0, 1, 0]], bool), (10_000, 1)))
    children = crossover(parents, 1, odds(np.array([0.25, 0.75, 0.25, 0.75])), rng)
    assert unpack(children, 4).mean(axis=0) == pytest.approx([0.25, 0.75, 1, 0], abs=0.01)


def test_the_best_wins_as_often_as_it_enters_a_tournament(rng):
    winners = tournament(np.arange(50.0), 10, 50_000, rng)
    assert (winners == 49).mean() == pytest.approx(1 - 0.98**10, abs=0.01)


@given(seed=st.integers(0, 10**6), terms=st.integers(4, 200), room=st.integers(1, 30))
def test_every_generation_lies_in_the_space(seed, terms, room):
    rng = np.random.default_rng(seed)
    forced, free = rng.random(terms) < rng.choice([0, 0.1]), rng.random(terms) < 0.7
    free[0], cap = True, int(forced.sum()) + room
    space = Space(forced, free, rng.random(terms) < rng.choice([0, 0.5]), cap)
    search = Genetic(space, rng.random(terms), SearchSettings(population=11, elites=2), rng)
    for _ in range(4):
        masks = unpack(search.ask(), terms)
        assert masks[:, forced].all()
        assert not masks[:, ~forced & ~free].any()
        assert 1 <= masks.sum(axis=1).min() <= masks.sum(axis=1).max() <= cap
        search.tell(rng.random(11))


def test_copies_of_the_best_are_carried_over(rng):
    space = Space(np.zeros(99, bool), np.ones(99, bool), np.zeros(99, bool), None)
    search = Genetic(space, np.ones(99), SearchSettings(population=20, elites=3), rng)
    first = search.ask()
    search.tell(np.arange(20.0))
    assert (search.ask() == first[19]).all(axis=1).sum() == 3


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"alpha": 0}, "alpha=0"),
        ({"alpha": float("nan")}, "alpha=nan"),
        ({"pmin": 0.2}, "pmin=0.2 is above pmax"),
        ({"population": 5, "tournament": 6}, "tournament=6 is above population"),
        ({"population": 10**6}, "less than or equal to 5000"),
        ({"populaton": 5}, "no setting 'populaton'"),
    ],
)
def test_impossible_settings_are_refused_by_name(given, cause):
    with pytest.raises(InputError, match=cause):
        SearchSettings.parse(given)
