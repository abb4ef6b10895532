import pytest

from fake_s3 import fake_s3
from mediaprint.lake import lease
from mediaprint.sources.roots import resolve_roots
from mediaprint.sources.walking import files_under
from mediaprint.storage import s3
from mediaprint.storage.store import find, store_of


@pytest.fixture
def server(monkeypatch):
    with fake_s3() as running:
        keys = dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "test")
        urls = dict.fromkeys(("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"), running.url)
        for name, value in (keys | urls | {"AWS_REGION": "us-east-1", "AWS_MAX_ATTEMPTS": "2"}).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr("botocore.retries.standard.ExponentialBackoff.delay_amount", lambda *_: 0)
        s3.client.cache_clear()
        yield running
    s3.client.cache_clear()


def contents(source):
    return {store_of(file.path).read(file.path) for root in resolve_roots(source) for file in files_under(root)}


def test_keys_with_empty_folder_names_are_listed_after_an_empty_first_page(server):
    keys = ["photos/a.jpg", "photos//b.jpg", "photos/x///c.jpg", "/photos/d.jpg", "photos/odd/"]
    server.objects |= {key: key.encode() for key in keys} | {"photos/x/": b""}
    assert contents("s3://bucket") == set(map(str.encode, keys))
    assert contents("s3://bucket/photos/") == {key.encode() for key in keys if key[0] != "/"}


def test_access_to_one_prefix_is_enough(server):
    server.objects |= {"team/a.jpg": b"a", "team/secret": b"s", "other/b.jpg": b"b"}
    server.only_prefix, server.forbidden = "team/", ("team/secret",)
    assert contents("s3://bucket/team/*.jpg") == {b"a"}
    assert find("s3://bucket/team").size is None and find("s3://bucket/team/lake") is None
    with lease.writer_lease("s3://bucket/team/lake") as check:
        check()
    for forbidden in ("s3://bucket/team/secret", "s3://bucket/other"):
        with pytest.raises(OSError, match="403"):
            find(forbidden)


def test_a_put_whose_reply_is_lost_keeps_the_lease(server, monkeypatch):
    server.lost_replies = 1
    held = lease._S3Lease("s3://bucket/writer.lease")
    assert held.take() and not lease._S3Lease(held.path).take()
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    s3.client.cache_clear()
    server.lost_replies = 1
    with pytest.raises(ConnectionError):
        held._put(held.holder + b"renewed")
    held.release()
    assert server.objects["writer.lease"] == lease.FREE


def test_max_attempts_counts_the_first_one(server):
    server.down = True
    with pytest.raises(OSError, match="503"):
        store_of("s3://bucket/a").read("s3://bucket/a")
    assert server.requests == 2
