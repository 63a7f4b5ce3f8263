import numpy as np
import pytest
from scipy import sparse

from termsieve.text.regrouping import members_of, regroup, rows_with


@pytest.mark.parametrize("seed", range(10))
def test_regrouping_is_the_matrix_product(seed):
    rng = np.random.default_rng(seed)
    starts = np.append(0, rng.integers(0, 9, 30).cumsum())
    stream = rng.integers(1, 4, starts[-1], np.int32), rng.integers(0, 12, starts[-1]), starts
    matrix = sparse.csr_array(stream, shape=(30, 12))
    members = members_of(rng.integers(0, 12, 20), rng.integers(-1, 7, 20), (12, 7))
    rows = rng.permutation(30)[: seed * 3]
    wanted = matrix.toarray()[rows] @ members.toarray()
    found = regroup(matrix, members, rows)
    assert (found.toarray() == wanted).all()
    assert found.nnz == np.count_nonzero(wanted)
    assert (rows_with(matrix, members, rows) == (wanted > 0).sum(axis=0)).all()
