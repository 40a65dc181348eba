"""Real servers on loopback, on free ports, for the length of a test session."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import boto3
import httpx
import psycopg
import pytest
import redis

PASSWORD = "not-a-real-password"


def program(name, *usual_places):
    """The newest in a usual place, unless one is on PATH."""
    found = [str(path) for place in usual_places for path in sorted(Path("/").glob(f"{place}/{name}"))]
    if path := shutil.which(name) or next(reversed(found), None):
        return path
    pytest.skip(f"{name} is not installed; .ci/run shows how to install it")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, what, seconds=180):
    """Asks less often as time passes, which leaves the cores to what it waits for."""
    started = time.monotonic()
    while not condition():
        waited = time.monotonic() - started
        assert waited < seconds, f"gave up waiting until {what}"
        time.sleep(min(0.05 + waited / 10, 1))


class _Server:
    stop_signal = signal.SIGKILL
    user = None

    def __enter__(self):
        self.port, self.folder, self.process = free_port(), Path(tempfile.mkdtemp(prefix="pitdb-test-")), None
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def environment(self):
        return {}

    def start(self):
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                self.command(), stdout=log, stderr=log, cwd=self.folder, user=self.user, env=self.environment()
            )
        wait_until(self._is_up, f"{type(self).__name__} answers")

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()

    def _is_up(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        try:
            return self.answers()
        except (psycopg.OperationalError, httpx.TransportError, redis.ConnectionError):
            return False


class Postgres(_Server):
    stop_signal = signal.SIGINT
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.

    def prepare(self):
        self.initdb = Path(program("initdb", "usr/lib/postgresql/*/bin", "usr/pgsql-*/bin")).resolve()
        (self.folder / "password").write_text(PASSWORD)
        if self.user:
            shutil.chown(self.folder, self.user)
        options = ["--username=owner", "--pwfile=password", "--auth=md5", "--encoding=UTF8", "--locale=C", "--no-sync"]
        subprocess.run(
            [self.initdb, *options, "data"], cwd=self.folder, user=self.user, check=True, capture_output=True
        )

    def command(self):
        address = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        unneeded = [f"--{name}=off" for name in ("fsync", "full_page_writes", "autovacuum", "jit")]
        return [self.initdb.with_name("postgres"), "-D", "data", *address, *unneeded]

    def answers(self):
        return self.run("select 1")

    def url(self, database):
        return f"postgresql://owner:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def run(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            return connection.execute(statement)

    def new_database(self, like="template1"):
        name = f"test_{uuid.uuid4().hex}"
        self.run(f"create database {name} template {like}")
        return self.url(name)


class Minio(_Server):
    def command(self):
        minio = program("minio", "opt/pitdb-minio/bin", "opt/homebrew/bin")
        addresses = ["--address", f"127.0.0.1:{self.port}", "--console-address", f"127.0.0.1:{free_port()}"]
        return [minio, "server", "data", "--quiet", *addresses]

    def environment(self):
        quiet = dict.fromkeys(["MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"], "off")
        return {"HOME": str(self.folder), "MINIO_ROOT_USER": "owner", "MINIO_ROOT_PASSWORD": PASSWORD, **quiet}

    @property
    def variables(self):
        """All that a client needs, so that it looks nowhere else."""
        return {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "owner",
            "AWS_SECRET_ACCESS_KEY": PASSWORD,
            "AWS_DEFAULT_REGION": "us-east-1",
        }

    def answers(self):
        return httpx.get(f"http://127.0.0.1:{self.port}/minio/health/cluster", trust_env=False).is_success

    def client(self):
        endpoint, key, secret, region = self.variables.values()
        return boto3.client("s3", region, endpoint_url=endpoint, aws_access_key_id=key, aws_secret_access_key=secret)

    def new_bucket(self):
        name = f"test-{uuid.uuid4().hex}"
        self.client().create_bucket(Bucket=name)
        return f"s3://{name}/pitdb"


class Redis(_Server):
    def command(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--requirepass", PASSWORD]
        return [program("redis-server"), *options]

    @property
    def url(self):
        return f"redis://:{PASSWORD}@127.0.0.1:{self.port}/0"

    def answers(self):
        return redis.Redis.from_url(self.url).ping()
