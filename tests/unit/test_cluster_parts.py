import json
import logging
from collections import deque
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from termsieve.cluster import share as share_module
from termsieve.cluster.bundles import Waiting, take_bundle
from termsieve.cluster.logs import _JsonLines
from termsieve.cluster.settings import ServiceSettings
from termsieve.cluster.share import Share
from termsieve.errors import InputError
from termsieve_worker.cache import Cache, size_of


@given(st.lists(st.none() | st.floats(0, 0.3), min_size=1), st.floats(0, 10))
def test_bundles_keep_the_order_stay_short_and_leave_unknown_costs_alone(estimates, seconds):
    waiting = deque(
        Waiting(str(n), b"", {}, estimate, None) for n, estimate in enumerate(estimates)
    )
    bundles = []
    while waiting:
        bundles.append(take_bundle(waiting, seconds))
    assert [int(call.function) for calls in bundles for call in calls] == [*range(len(estimates))]
    assert all(sum(call.estimate for call in calls) <= 0.1 for calls in bundles if len(calls) > 1)


class Clock:
    now = 100.0

    def monotonic(self):
        return self.now

    time = monotonic


def working_share(monkeypatch, others):
    """The part of one worker that a job of 0.2 s tasks takes, beside jobs that use `others`."""
    monkeypatch.setattr(share_module, "time", clock := Clock())
    share, start = Share(), clock.now
    for _ in range(200):
        share.adjust([f"{use} {clock.now}".encode() for use in others], workers=1)
        clock.now += share.pause() + 0.2
        share.spend(0.2)
    return 200 * 0.2 / (clock.now - start)


@pytest.mark.parametrize(
    ("others", "expected"), [([], 1), ([0.5], 1 / 2), ([0.3, 0.3], 1 / 3), ([0.025], 0.7)]
)
def test_a_job_takes_an_equal_share_and_what_the_others_leave(monkeypatch, others, expected):
    assert working_share(monkeypatch, others) == pytest.approx(expected, abs=0.02)


def test_a_job_that_has_gone_silent_gets_no_share():
    share = Share()
    share.adjust([b"1.0 0"], workers=1)
    share.spend(0.5)
    assert share.pause() == 0


def test_the_cache_drops_the_least_recently_used_to_stay_within_its_bytes():
    cache, made = Cache(2500), []
    for key in "abacab":
        cache.get(key, lambda key=key: made.append(key) or np.zeros(1000, np.uint8))
    assert made == list("abcb")
    assert cache.sweep() == 2000


def test_an_idle_value_is_kept_longer_the_more_it_cost():
    now = [0.0]

    def slowly():
        now[0] += 2
        return np.zeros(1000, np.uint8)

    cache = Cache(10_000, lambda: now[0])
    cache.get("dear", slowly)
    cache.get("cheap", lambda: np.zeros(10, np.uint8))
    for now[0], left in ((6, 1010), (8, 1000), (41, 1000), (43, 0)):
        assert cache.sweep() == left


def test_a_value_larger_than_the_cache_is_still_made_only_once():
    cache = Cache(10)
    assert cache.get("a", lambda: np.ones(100)) is cache.get("a", lambda: None)


def test_a_value_is_weighed_with_everything_inside_it():
    @dataclass
    class Parts:
        matrix: sparse.csr_array
        rest: dict

    matrix, frame = sparse.csr_array(np.ones((100, 1000))), pl.DataFrame({"text": ["x" * 10**6]})
    weight = size_of(Parts(matrix, {"a": (frame, ["y" * 10**6])}))
    assert weight == pytest.approx(matrix.data.nbytes + matrix.indices.nbytes + 2 * 10**6, rel=0.01)


def test_a_flag_beats_the_environment_and_settings_survive_being_handed_on(monkeypatch):
    monkeypatch.setenv("TERMSIEVE_PORT", "1")
    monkeypatch.setenv("TERMSIEVE_TOKEN", "hush")
    monkeypatch.setenv("TERMSIEVE_HOST", "")
    settings = ServiceSettings.from_environment(port=2, workers=None)
    assert (settings.port, settings.host) == (2, "127.0.0.1")
    assert "hush" not in repr(settings)
    for name, value in settings.environment().items():
        monkeypatch.setenv(name, value)
    assert ServiceSettings.from_environment() == settings


def test_the_operations_page_has_every_setting_as_it_is_declared():
    page = (Path(__file__).parents[2] / "docs/operations.md").read_text("utf-8")
    for name, field in ServiceSettings.model_fields.items():
        default = f"`{field.default}`" if field.default else ""
        assert f"| `TERMSIEVE_{name.upper()}` | {default} | {field.description} |" in page


def test_a_wrong_redis_url_is_refused_without_being_shown():
    with pytest.raises(InputError, match="redis://") as raised:
        ServiceSettings(redis_url="amqp://:hush@localhost").url()
    assert "hush" not in str(raised.value)


def test_no_text_can_break_a_log_line():
    hostile = 'one\n{"level": "forged"}\x1b[2J\u2028'
    line = _JsonLines().format(logging.makeLogRecord({"msg": hostile, "levelname": "INFO"}))
    assert line.isprintable()
    assert json.loads(line)["message"] == hostile
