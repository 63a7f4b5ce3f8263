import asyncio
import os
import signal
from contextlib import suppress

import numpy as np
import pytest

import odd_tasks as odd
from running_service import PATIENCE, Redis, Workers, wait_for
from termsieve.cluster import keys
from termsieve.cluster.blobs import CHUNK
from termsieve.cluster.compute import ClusterCompute
from termsieve.compute.base import together
from termsieve.compute.tasks import Ref
from termsieve.errors import Cancelled, InputError, LimitError, TermsieveError

JOB = "0123456789abcdef"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with Redis(folder) as redis, Workers(folder, redis.url, 2, "odd_tasks", cache_mb=64):
        yield redis


@pytest.fixture
def redis(cluster):
    cluster.client.config_set("maxmemory", 0)
    wait_for(lambda: cluster.client.pubsub_numsub(keys.queue())[0][1] == 2)
    cluster.client.config_resetstat()
    return cluster


def on(redis, work, **options):
    async def main():
        async with asyncio.timeout(PATIENCE), ClusterCompute(redis.url, JOB, **options) as compute:
            return await work(compute)

    return asyncio.run(main())


async def until(condition):
    return await asyncio.to_thread(wait_for, condition)


def tasks_answered(redis):
    return redis.client.info("commandstats")["cmdstat_rpush"]["calls"]


def fresh(count):
    return np.frombuffer(os.urandom(count), np.uint8)


def test_a_job_leaves_nothing_in_redis(redis):
    values = fresh(1000)
    assert on(redis, lambda compute: compute.run(odd.total, Ref.of(values))) == values.sum()
    assert redis.client.keys("termsieve:job:*") == []
    assert redis.client.llen(keys.queue()) == 0


def test_short_calls_share_tasks_unless_a_batch_size_is_set(redis):
    async def work(compute, batch_size):
        compute.batch_size = batch_size
        await compute.run_batched(odd.squares, np.arange(1), 1)  # to learn the cost
        calls = (compute.run_batched(odd.squares, np.array([n]), 1) for n in range(200))
        assert np.concatenate(await together(calls)).tolist() == [n * n for n in range(200)]

    on(redis, lambda compute: work(compute, 1))
    alone = tasks_answered(redis)
    on(redis, lambda compute: work(compute, None))
    assert alone == 201
    assert tasks_answered(redis) - alone < 100


def test_a_value_is_uploaded_once_and_deleted_when_the_run_lets_go_of_it(redis):
    async def work(compute):
        ref = Ref.of(fresh(3 * CHUNK))
        before = redis.client.info("stats")["total_net_input_bytes"]
        await together(compute.run(odd.total, ref) for _ in range(10))
        assert redis.client.info("stats")["total_net_input_bytes"] - before < 4 * CHUNK
        assert redis.client.ttl(keys.work(JOB)) > 0
        del ref
        await until(lambda: not redis.client.exists(keys.work(JOB)))

    on(redis, work)


def test_a_value_past_the_512_mb_of_a_redis_string_travels(redis):
    count = 513 * 1024**2
    ref = Ref.of(np.ones(count, np.uint8))
    assert on(redis, lambda compute: compute.run(odd.total, ref)) == count


def test_a_large_result_travels(redis):
    assert on(redis, lambda compute: compute.run(odd.ones, 3 * CHUNK)).sum() == 3 * CHUNK


def test_values_that_redis_has_lost_are_uploaded_again(redis):
    values = fresh(100)
    holder = Ref.of({"inner": Ref.of(values)})

    async def work(compute):
        with pytest.raises(TermsieveError):
            await compute.run(odd.refuse, holder)  # uploads both, and no worker reads either
        redis.client.flushall()
        return await compute.run(odd.inner_total, holder)

    assert on(redis, work) == values.sum()


def test_each_worker_computes_a_derived_value_once(redis, tmp_path):
    ref = Ref.derived(odd.noted_ones, 7, str(notes := tmp_path / "notes"))
    totals = on(redis, lambda compute: together(compute.run(odd.total, ref) for _ in range(20)))
    assert totals == [7] * 20
    assert len(odd.noted(notes)) == len(set(odd.noted(notes)))


@pytest.mark.parametrize(("kind", "error"), [("input", InputError), ("limit", LimitError)])
def test_a_refusal_in_a_task_arrives_as_it_is(redis, kind, error):
    with pytest.raises(error, match=r"^the cause$") as raised:
        on(redis, lambda compute: compute.run(odd.refuse, kind))
    assert raised.type is error


def test_any_other_failure_in_a_task_names_its_cause(redis):
    with pytest.raises(TermsieveError, match="ZeroDivisionError: the cause"):
        on(redis, lambda compute: compute.run(odd.refuse, "bug"))


def test_a_task_that_keeps_killing_workers_fails_with_its_name(redis):
    with pytest.raises(TermsieveError, match="workers in a row died while running the task crash"):
        on(redis, lambda compute: compute.run(odd.crash))
    assert on(redis, lambda compute: compute.run(odd.ones, 2)).sum() == 2


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP])
def test_the_task_of_a_killed_or_frozen_worker_goes_to_another(redis, tmp_path, blow):
    notes = tmp_path / "notes"

    async def work(compute):
        running = asyncio.ensure_future(compute.run(odd.stall_once, str(notes)))
        [victim] = await until(lambda: odd.noted(notes))
        os.kill(victim, blow)
        try:
            assert await running == 2
        finally:
            notes.unlink()
            with suppress(ProcessLookupError):
                os.kill(victim, signal.SIGCONT)
        # The woken worker's late reply does not pass for the answer to anything else.
        return await compute.run_batched(odd.pause, np.arange(20), 1, 0.03)

    assert on(redis, work).tolist() == list(range(20))


def test_a_slow_task_runs_once(redis, tmp_path):
    notes = tmp_path / "notes"
    assert on(redis, lambda compute: compute.run(odd.take_long, 5, str(notes), False)) == "done"
    assert len(odd.noted(notes)) == 1


def test_a_task_that_starves_its_heartbeat_still_ends(redis, tmp_path):
    notes = tmp_path / "notes"
    assert on(redis, lambda compute: compute.run(odd.take_long, 4, str(notes), True)) == "done"


def test_work_goes_on_after_redis_restarts_empty(redis):
    async def work(compute):
        compute.batch_size = 1
        running = asyncio.ensure_future(compute.run_batched(odd.pause, np.arange(40), 1, 0.05))
        await asyncio.sleep(0.3)
        redis.process.kill()
        redis.process.wait()
        await asyncio.sleep(1)
        redis.start()
        return await running

    assert on(redis, work).tolist() == list(range(40))


def test_work_waits_while_redis_is_full(redis):
    values = fresh(1000)

    async def work(compute):
        redis.client.config_set("maxmemory", 1)
        running = asyncio.ensure_future(compute.run(odd.total, Ref.of(values)))
        await asyncio.sleep(1)
        assert not running.done()
        redis.client.config_set("maxmemory", 0)
        return await running

    assert on(redis, work) == values.sum()


@pytest.mark.parametrize("call", [(odd.total, Ref.of(fresh(8 * CHUNK))), (odd.ones, 8 * CHUNK)])
def test_what_can_never_fit_into_redis_fails_with_that_cause(redis, call):
    redis.client.config_set("maxmemory", 4 * CHUNK)
    with pytest.raises(TermsieveError, match="Redis is out of memory"):
        on(redis, lambda compute: compute.run(*call), give_up_seconds=0.5)


def test_the_queue_holds_a_window_of_tasks_and_a_cancel_withdraws_them(tmp_path):
    async def work(compute):
        compute.batch_size = 1
        running = asyncio.ensure_future(compute.run_batched(odd.squares, np.arange(500), 1))
        await until(lambda: redis.client.llen(keys.queue()))
        await asyncio.sleep(3)  # past the patience: a task that is still queued is not lost
        assert redis.client.llen(keys.queue()) == 2
        compute.cancel()
        await running

    with Redis(tmp_path) as redis:
        with pytest.raises(Cancelled):
            on(redis, work)
        assert redis.client.keys() == []


def test_a_job_of_short_tasks_is_not_stuck_behind_one_of_long_tasks(redis):
    """In one plain queue each short task would wait for a long one."""
    long_ones = 0

    async def large():
        async def one_after_another():
            nonlocal long_ones
            while True:
                await compute.run(odd.pause, np.arange(1), 0.25)
                long_ones += 1

        async with ClusterCompute(redis.url, "f" * 16) as compute:
            await together(one_after_another() for _ in range(8))

    async def small(compute):
        rival = asyncio.ensure_future(large())
        await until(lambda: long_ones)
        for _ in range(200):
            await compute.run(odd.pause, np.arange(1), 0.001)
        rival.cancel()
        await asyncio.wait([rival])

    on(redis, small)
    assert long_ones < 200
