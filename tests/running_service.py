"""Real services, Redis servers and workers on loopback, for tests and benchmarks.

The fixture `service` is one service for the whole session. A test that kills something, or needs
other settings, starts its own: `with Service(tmp_path, workers=1, queued_jobs=2) as service`.
"""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import pytest
import redis

from termsieve_cli.client import Client
from termsieve_cli.redis_server import CONFIG, URL, configure, find_redis, free_port

TERMSIEVE = str(Path(sys.executable).with_name("termsieve"))
TESTS = Path(__file__).parent
EXAMPLES = TESTS.parent / "examples"
PATIENCE = 240  # seconds for anything to happen: a busy machine, and a kernel still to compile


def wait_for(condition, seconds=PATIENCE):
    """The first true value that `condition()` gives."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.1)
    return value


def environment(**settings):
    """This process's environment, with these settings in place of any that it has."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("TERMSIEVE_")}
    return kept | {f"TERMSIEVE_{name.upper()}": str(value) for name, value in settings.items()}


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Started:
    """A process, which is stopped with all its descendants when the context is left."""

    def __init__(self, command, log, **options):
        self.command, self.log, self.options = command, log, options
        self.start()

    def start(self):
        with self.log.open("ab") as log:
            self.process = psutil.Popen(self.command, stdout=log, stderr=log, **self.options)

    def family(self):
        with suppress(psutil.NoSuchProcess):
            return [self.process, *self.process.children(recursive=True)]
        return []

    def stop(self):
        family = self.family()
        with suppress(psutil.Error):
            self.process.terminate()
            self.process.resume()
            self.process.wait(30)
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.stop()
        if failure:
            print(self.log.read_text("utf-8", "replace")[-5000:])


class Redis(Started):
    """A Redis with a password, at `url`."""

    def __init__(self, folder, *options):
        folder = folder / "redis"
        folder.mkdir(exist_ok=True)
        configure(folder, port=free_port())
        self.url = (folder / URL).read_text().strip()
        self.client = redis.Redis.from_url(self.url)
        super().__init__([find_redis(), folder / CONFIG, *options], folder / "log", cwd=folder)

    def start(self):
        super().start()
        wait_for(self._answers)

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()


class Workers(Started):
    """What `termsieve worker` starts. `module` may name a stand-in for it in this folder."""

    def __init__(self, folder, url, count=1, module=None, **settings):
        command = [sys.executable, "-m", module] if module else [TERMSIEVE, "worker"]
        env = environment(redis_url=url, workers=count, **settings) | {"PYTHONPATH": str(TESTS)}
        super().__init__(command, folder / "workers.log", env=env)


class Service(Started):
    """`termsieve serve` with its data in `folder`, and any settings of the service.

    Attributes:
        url, token, data: where it is, what opens it, and its data directory.
        http: an httpx client that sends the token.
        client: termsieve's own client.
    """

    def __init__(self, folder, workers=2, program=TERMSIEVE, **settings):
        self.data = folder / "data"
        port = settings.setdefault("port", free_port())
        self.url = f"http://127.0.0.1:{port}"
        self.token = settings.get("token")
        self._workers = workers
        command = [program, "serve", "--data", self.data, "--workers", str(workers)]
        super().__init__(command, folder / "service.log", env=environment(**settings))

    def start(self):
        announced = self._announcements()
        super().start()
        try:
            wait_for(lambda: self._announcements() > announced or self.process.poll() is not None)
            assert self.process.poll() is None, self.log.read_text()
            self.token = self.token or (self.data / "token").read_text().strip()
            self.client = Client(self.url, self.token, patience=PATIENCE)
            headers = {"Authorization": f"Bearer {self.token}"}
            self.http = httpx.Client(
                base_url=self.url, headers=headers, timeout=PATIENCE, trust_env=False
            )
            wait_for(lambda: len(self.workers()) >= self._workers)
        except BaseException:
            self.stop()
            raise

    def workers(self):
        return self.http.get("/v1/workers").json()["items"]

    def redis_url(self):
        return (self.data / URL).read_text().strip()

    def part(self, name):
        """The live process whose command has `name` in it, among those that `serve` started."""
        for child in self.process.children():
            with suppress(psutil.NoSuchProcess):
                if alive(child) and name in " ".join(child.cmdline()):
                    return child
        return None

    def job_processes(self):
        """The processes that hold the lock of a job."""
        found = []
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                locks = [Path(file.path) for file in process.open_files()]
                found += [process for lock in locks if lock.match("jobs/*/lock")]
        return found

    def finish(self, kind, source, settings):
        """Upload `source`, run a job on it, and give the ended job."""
        dataset = self.client.upload(source)["id"]
        return self.client.follow(self.client.submit(kind, dataset, settings))

    def _announcements(self):
        return self.log.read_bytes().count(b"termsieve is at") if self.log.exists() else 0


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """A running service with two workers and default settings. Leave it as you found it."""
    with Service(tmp_path_factory.mktemp("service")) as running:
        yield running
