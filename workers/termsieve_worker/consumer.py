"""The Celery side of a worker process."""

import os
import ssl
import threading
from typing import Any

from celery import Celery
from celery.worker.consumer import Consumer
from celery.worker.state import maybe_shutdown
from redis.connection import parse_url

from termsieve.cluster import keys
from termsieve.cluster.messages import TASK
from termsieve_worker.runner import Runner


class _EagerConsumer(Consumer):
    def ensure_connected(self, conn: Any) -> Any:
        """Try Redis twice a second for ever. Celery's own pauses grow to half a minute."""
        self.first_connection_attempt = False
        return conn.ensure_connection(interval_start=0.5, interval_step=0, callback=maybe_shutdown)


def celery_app(url: str) -> Celery:
    """A Celery app that only delivers: results, retries and states are the job's business."""
    app = Celery("termsieve", broker=url.partition("?")[0])
    app.conf.update(
        accept_content=["json"],
        task_default_queue=keys.queue(),
        task_ignore_result=True,
        broker_channel_error_retry=True,  # a full Redis refuses the queue's declaration
        broker_transport_options={
            "ack_emulation": False,
            "priority_steps": [0],
            "socket_timeout": 30,
            "socket_connect_timeout": 2,
            "socket_keepalive": True,
        },
        worker_cancel_long_running_tasks_on_connection_loss=True,  # only silences a warning here
        worker_disable_rate_limits=True,
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=1,
    )
    if url.startswith("rediss://"):
        # Left to itself, kombu accepts any certificate.
        given = {name: value for name, value in parse_url(url).items() if name.startswith("ssl_")}
        app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED} | given
    return app


def consume(url: str, cache_bytes: int, parent: int) -> None:
    """Run tasks until this process is told to stop, or the process `parent` is gone."""
    runner = Runner(url, cache_bytes)

    def beat() -> None:
        for _ in runner.beats():
            if os.getppid() != parent:
                os._exit(1)

    def run(job: str, task: str) -> None:
        runner.run(job, task)

    threading.Thread(target=beat, daemon=True).start()
    app = celery_app(url)
    app.task(name=TASK)(run)
    # The solo pool asks Redis for a task only when it is idle, so a task that has left the queue
    # is running or lost, never held in reserve. It also spares each task two trips down a pipe.
    app.WorkController(
        pool_cls="solo",
        concurrency=1,
        consumer_cls=_EagerConsumer,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()
