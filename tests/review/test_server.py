import http.client
import json
from urllib.parse import urlencode, urlsplit

import psutil
import pytest

from corpus import texture
from mediaprint import dedup, mark, start_review, verdicts
from mediaprint.lake.lease import writer_lease
from planned_files import content_id


def ask(url, body=None, **headers):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc)
    headers = {name.replace("_", "-"): value for name, value in headers.items()} | {"Content-Type": "application/json"}
    connection.request(
        "GET" if body is None else "POST",
        f"{parts.path}?{parts.query}",
        None if body is None else json.dumps(body),
        headers,
    )
    response = connection.getresponse()
    data = response.read()
    return response.status, json.loads(data) if "json" in response.getheader("Content-Type") else data


def test_it_listens_on_loopback_and_answers_only_its_own_page(server):
    port, origin = urlsplit(server.url).port, server.url.rsplit("/", 2)[0]
    listening = [one.laddr.ip for one in psutil.Process().net_connections() if one.laddr.port == port]
    assert set(listening) == {"127.0.0.1"} and ask(f"{server.url}news", Origin=origin)[0] == 200
    for path in ("", "news", "static/main.js", "wrong-token/news", "%C3%A9/news"):
        assert ask(f"{origin}/{path}")[0] == 403
    others = [{"Host": f"other.test:{port}"}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}]
    for headers in (*others, {"Sec_Fetch_Site": "same-site"}):
        assert ask(f"{server.url}news", **headers)[0] == ask(f"{server.url}undo", {}, **headers)[0] == 403
    assert [ask(server.one_time_url)[0] for _ in range(2)] == [302, 403]


def test_it_shows_only_files_as_the_lake_lists_them(server, reviewed, tmp_path):
    def picture(path, content):
        return ask(f"{server.url}picture?{urlencode({'path': path, 'id': content})}")

    listed, unlisted = reviewed / "photos/2020/two.png", tmp_path / "private.png"
    unlisted.write_bytes(listed.read_bytes())
    content = content_id(listed.read_bytes())
    assert picture(unlisted, content)[0] == picture(listed, "0" * 32)[0] == 404
    listed.rename(aside := tmp_path / "aside.png")
    try:
        listed.symlink_to(unlisted)
        status, data = picture(listed, content)
        assert status == 200 and data.startswith(b"\xff\xd8")  # the stored thumbnail, and not the link's PNG
    finally:
        aside.replace(listed)


@pytest.mark.parametrize(
    ("wanted", "count"),
    [
        ({}, 4),
        ({"relation": "identical"}, 3),
        ({"most_score": 0.5}, 0),
        ({"least_score": 1, "folder": "BACKUP"}, 3),
        ({"least_size": 1e5}, 1),
        ({"collection": "other"}, 0),
        ({"least_size": "nan", "start": -5}, 4),
    ],
)
def test_groups_are_filtered_and_come_least_certain_first(server, wanted, count):
    found = ask(f"{server.url}list/groups?{urlencode(wanted)}")[1]
    scores = [line["score"] for line in found["lines"]]
    assert found["count"] == len(scores) == count and scores == sorted(scores)


def test_a_verdict_is_saved_while_a_run_holds_the_lake(server, lake):
    key = ask(f"{server.url}list/groups")[1]["lines"][0]["key"]
    left, right, *_ = ask(f"{server.url}item/groups?key={key}")[1]["members"]
    body = {"action": "keep", "left": left, "segment": [], "place": {"tab": "groups", "key": key, "limit": 9}}
    with writer_lease(str(lake)):
        assert ask(f"{server.url}verdict", body | {"right": right})[0] == 200
    assert ask(f"{server.url}verdict", body | {"right": right | {"path": "/elsewhere.jpg"}})[0] == 409
    assert ask(f"{server.url}verdict", body)[0] == 400
    assert [verdict.path for verdict in verdicts(lake)] == [right["path"]]


def test_copies_that_only_a_verdict_knows_join_the_list_and_the_totals(spark, tmp_path):
    for seed, size in ((1, 80), (2, 64), (3, 64)):
        texture(seed, size).save(tmp_path / f"{seed}.png")
    dedup(spark, tmp_path / "*.png", lake := tmp_path / "lake")
    with start_review(lake) as server:
        assert ask(f"{server.url}list/groups")[1]["count"] == 0
        mark(lake, "copy", tmp_path / "2.png", tmp_path / "1.png")
        assert ask(f"{server.url}news")[1]["totals"]["dropped"] == 1
        (line,) = ask(f"{server.url}list/groups")[1]["lines"]
        members = ask(f"{server.url}item/groups?key={line['key']}")[1]["members"]
        assert [(one["path"][-5:], one["state"]) for one in members] == [("1.png", "keeper"), ("2.png", "dropped")]
        assert ask(f"{server.url}plan.csv")[1].count(b"\n") == 4
        dedup(spark, None, lake)
        assert ask(f"{server.url}news")[1]["outdated"] and ask(f"{server.url}open", {})[1]["totals"]["dropped"] == 1
        assert ask(f"{server.url}list/groups")[1]["count"] == 1
