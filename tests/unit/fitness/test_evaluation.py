import numpy as np
import pytest
from sklearn.naive_bayes import MultinomialNB

from planted import planted_matrix
from termsieve.compute.base import drive
from termsieve.compute.local import LocalCompute
from termsieve.compute.tasks import Ref
from termsieve.fitness.evaluation import Remembering, evaluator
from termsieve.fitness.training import Training
from termsieve.masks import pack


@pytest.mark.parametrize("threads", [1, 16])
def test_the_kernel_and_a_refitted_estimator_give_the_same_tallies(threads):
    matrix, labels = planted_matrix(rows=301)
    training = Ref.of(Training(matrix, labels, np.arange(301), np.arange(301) % 7))
    masks = pack(np.random.default_rng(0).random((4, 60)) < 0.5)
    with LocalCompute(threads) as compute:
        fast = drive(evaluator(compute, training, "naive-bayes", 1.0, alone=True)(masks))
        slow = drive(evaluator(compute, training, MultinomialNB(), 1.0)(masks))
    assert (fast == slow).all()


def test_the_cache_skips_recent_masks_and_forgets_old_ones():
    async def echo(masks):
        return masks.astype(np.int32).repeat(4).reshape(-1, 2, 2)

    def ask(*numbers):
        return drive(cache(np.array(numbers, np.uint64)[:, None]))[:, 0, 0].tolist()

    cache = Remembering(echo, most_bytes=2000)
    assert (ask(1, 2, 1), ask(2, 3), cache.evaluations) == ([1, 2, 1], [2, 3], 3)
    assert ask(*range(10, 110)) == list(range(10, 110))
    assert (ask(109, 1), cache.evaluations) == ([109, 1], 104)
