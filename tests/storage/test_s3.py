import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from corpus import assert_right_plan, codes_in
from mediaprint import MediaprintError
from mediaprint.errors import StoreError
from mediaprint.lake import lease
from mediaprint.sources import content
from mediaprint.sources.locating import locate
from mediaprint.sources.roots import resolve_roots
from mediaprint.sources.walking import plan_walks, walk_files
from mediaprint.storage import s3
from mediaprint.storage.store import write_bytes
from s3_proxy import s3_proxy
from servers import s3_server, wait_until


@pytest.fixture(scope="module")
def bucket(tmp_path_factory, corpus):
    with s3_server(tmp_path_factory.mktemp("s3")) as environment, pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        s3.client.cache_clear()
        s3.client().create_bucket(Bucket="media")
        for file in corpus.rglob("*.*"):
            write_bytes(f"s3://media/a corpus/{file.relative_to(corpus)}", file.read_bytes())
        yield environment
    s3.client.cache_clear()


@pytest.fixture
def proxy(bucket, monkeypatch):
    with s3_proxy(bucket["AWS_ENDPOINT_URL"]) as running:
        monkeypatch.setenv("AWS_ENDPOINT_URL", running.url)
        monkeypatch.setenv("AWS_MAX_ATTEMPTS", "2")
        s3.client.cache_clear()
        yield running
    s3.client.cache_clear()


def test_sources_and_lake_on_s3_give_the_local_codes_and_groups(bucket, corpus_lake, tmp_path):
    command = [
        Path(sys.executable).with_name("mediaprint"),
        "dedup",
        "s3a://media/a corpus/",
        "--lake",
        "s3://media/lake",
    ]
    with subprocess.Popen([*command, "-o", tmp_path / "plan.jsonl"], stderr=subprocess.PIPE, text=True) as job:
        messages = job.stderr.read()
    assert job.returncode == 0, messages
    plan = [json.loads(line) for line in (tmp_path / "plan.jsonl").read_text().splitlines()]
    assert_right_plan(plan)
    assert all(row["path"].startswith("s3://media/a corpus/") for row in plan)
    assert codes_in("s3://media/lake", **bucket, AWS_ALLOW_HTTP="true") == codes_in(corpus_lake)

    from deltalake import DeltaTable

    runs = DeltaTable("s3://media/lake/runs", storage_options=bucket | {"AWS_ALLOW_HTTP": "true"}).to_pyarrow_table()
    written = messages + str(runs.to_pylist())
    assert bucket["AWS_SECRET_ACCESS_KEY"] not in written and bucket["AWS_ACCESS_KEY_ID"] not in written


def test_a_listing_is_paged(bucket):
    keys = {f"s3://media/many/{number}" for number in range(1005)}
    list(content.overlapped(lambda key: s3.client().put_object(**s3.address(key), Body=b"x"), keys))
    assert {file.path for walk in plan_walks(resolve_roots("s3://media/many"), 4) for file in walk_files(walk)} == keys


def test_a_passing_error_is_retried_and_a_lasting_one_is_no_verdict(proxy, corpus):
    location = locate("s3://media/a corpus/chelsea.png")
    proxy.failures = 1
    with content.Content(location).open() as file:
        assert file.read() == (corpus / "chelsea.png").read_bytes()
    proxy.failures = 99
    with pytest.raises(StoreError), content.Content(location).open():
        pass


def test_a_large_file_is_read_by_range_and_a_failure_midway_is_no_damage(proxy):
    data = os.urandom(3 * content.IN_MEMORY_BYTES)
    s3.client().put_object(Bucket="media", Key="large", Body=data)
    location = locate("s3://media/large")
    proxy.bytes_sent = 0
    with pytest.raises(StoreError), content.Content(location).open() as file:
        file.seek(-10, 2)
        assert file.read() == data[-10:] and proxy.bytes_sent < len(data) / 2
        proxy.failures = 99
        file.seek(0)
        assert file.read(10) == b""


def test_one_writer_holds_the_lease_and_a_dead_ones_expires(bucket, monkeypatch):
    monkeypatch.setattr(lease, "RENEW_EVERY_S", 0.1)
    monkeypatch.setattr(lease, "EXPIRES_AFTER_S", 1.5)
    monkeypatch.setenv("MEDIAPRINT_LEASE_WAIT_S", "2")
    with lease.writer_lease("s3://media/leased"), pytest.raises(MediaprintError, match="Another run"):  # noqa: SIM117
        with lease.writer_lease("s3://media/leased"):
            pass
    dead = lease._S3Lease("s3://media/leased/writer.lease")
    wait_until(dead.take, "the released lease")
    dead.ended.set()
    monkeypatch.setenv("MEDIAPRINT_LEASE_WAIT_S", "20")
    with lease.writer_lease("s3://media/leased"):
        with pytest.raises(MediaprintError, match="could not renew"):
            dead.check()
        with pytest.raises(FileExistsError):
            dead._put(b"a late renewal")
