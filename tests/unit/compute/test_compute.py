import asyncio
import os
import threading
from contextlib import closing

import numpy as np
import polars as pl
import pytest
from scipy import sparse

from termsieve.compute.base import drive, together
from termsieve.compute.codec import decode, encode
from termsieve.compute.journal import Journal
from termsieve.compute.local import LocalCompute
from termsieve.compute.tasks import Call, Ref
from termsieve.errors import Cancelled, TermsieveError
from termsieve.text.settings import WordSettings


def test_values_survive_the_codec():
    plain = [(1, 2.5), {"a": None, 3: "த"}, WordSettings(stem=False)]
    array, frame = np.arange(6, dtype=np.uint64).reshape(2, 3).T, pl.DataFrame({"w": [["a"], []]})
    *same, array_back, frame_back, eye = decode(
        encode([*plain, array, frame, sparse.eye_array(2).tocsr()])
    )
    assert same == plain
    assert (array_back.dtype, array_back.tolist()) == (array.dtype, array.tolist())
    assert frame_back.equals(frame)
    assert eye.toarray().tolist() == [[1, 0], [0, 1]]


def test_a_message_cannot_name_unregistered_code():
    with pytest.raises(TermsieveError, match="not a task"):
        decode(encode(Call(os.getcwd, ())))


def test_references_are_named_by_content():
    assert encode(Ref.of(np.ones(3))) == encode(Ref.of(np.ones(3))) != encode(Ref.of(np.ones(4)))


def test_a_fixed_batch_size_gives_tasks_of_that_size_in_order():
    with LocalCompute(3) as compute:
        compute.batch_size = 2
        found = drive(compute.run_batched(lambda items: items * 10 + len(items), np.arange(5), 32))
    assert found.tolist() == [2, 12, 22, 32, 41]


def test_a_journal_answers_what_an_earlier_attempt_finished(tmp_path):
    calls = []

    def double(number):
        calls.append(number)
        return 2 * number

    async def run(compute, numbers):
        return await together(compute.run(double, number) for number in numbers)

    for numbers in ([1, 2], [1, 2, 3]):
        with LocalCompute(1) as compute, closing(Journal(tmp_path / "j")) as compute.journal:
            assert drive(run(compute, numbers)) == [2 * number for number in numbers]
    assert calls == [1, 2, 3]


def test_a_damaged_journal_is_named(tmp_path):
    (tmp_path / "j").write_text("not a database, and long enough to be looked at")
    with pytest.raises(TermsieveError, match="checkpoint j cannot be used"):
        Journal(tmp_path / "j")


def test_a_cancel_does_not_wait_for_a_running_task():
    release = threading.Event()

    async def run(compute):
        asyncio.get_running_loop().call_later(0.01, compute.cancel)
        await compute.run(release.wait)

    with LocalCompute(2) as compute:
        with pytest.raises(Cancelled):
            drive(run(compute))
        release.set()


def test_a_run_works_inside_a_running_loop():
    async def notebook():
        with LocalCompute(1) as compute:
            return drive(compute.run(abs, -3))

    assert drive(notebook()) == 3
