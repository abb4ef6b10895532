import pytest

from mediaprint.pipelines.apply.operation import apply, undo
from mediaprint.storage import s3
from planned_files import content_id, copies, plan_rows, tree, write_plan
from servers import s3_server

HEADERS = {"ContentType": "image/jpeg", "Metadata": {"owner": "archive"}}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as environment, pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        s3.client.cache_clear()
        s3.client().create_bucket(Bucket="media")
        yield s3.client()
    s3.client.cache_clear()


def objects(client, prefix):
    keys = (one["Key"] for one in client.list_objects_v2(Bucket="media", Prefix=prefix).get("Contents", ()))
    found = {key: client.get_object(Bucket="media", Key=key) for key in keys}
    return {key: (one["Body"].read(), one["ContentType"], one["Metadata"]) for key, one in found.items()}


@pytest.mark.parametrize("place", ["s3", "disk"])
def test_objects_leave_and_come_back_with_their_headers(client, tmp_path, place):
    rows, quarantine = [], "s3://media/quarantine" if place == "s3" else tmp_path / "quarantine"
    for name in ("a b+c%20", "é", "changed"):
        for key in (f"{place}/{folder}/{name}.{end}" for folder in ("old", "new") for end in ("jpg", "xmp")):
            client.put_object(Bucket="media", Key=key, Body=f"{name}{key[-3:]}".encode(), **HEADERS)
        row = {"path": f"s3://media/{place}/old/{name}.jpg", "keeper_path": f"s3://media/{place}/new/{name}.jpg"}
        ids = dict.fromkeys(("media_id", "keeper_media_id"), content_id(f"{name}jpg".encode()))
        rows.append(row | ids | {"keep": False})
    client.put_object(Bucket="media", Key=f"{place}/old/changed.jpg", Body=b"edited")
    before, plan = objects(client, place), write_plan(tmp_path / "plan.csv", rows)

    assert apply(plan, quarantine=quarantine).counts == {"moved": 4, "skipped": 1}
    assert objects(client, f"{place}/old").keys() == {f"{place}/old/changed.{end}" for end in ("jpg", "xmp")}
    assert apply(plan, quarantine=quarantine).counts == {"moved_before": 2, "skipped": 1}
    client.put_object(Bucket="media", Key=f"{place}/old/é.jpg", Body=b"a newcomer")
    assert undo(quarantine).counts == {"restored": 3, "skipped": 1}
    client.delete_object(Bucket="media", Key=f"{place}/old/é.jpg")
    assert undo(quarantine).counts == {"restored": 1} and objects(client, place) == before


def test_files_come_back_from_s3_with_their_modes_and_times(client, tmp_path):
    drops = copies(library := tmp_path / "library", 3)
    next(iter(drops)).chmod(0o604)
    before, plan = tree(library), write_plan(tmp_path / "plan.csv", plan_rows(drops))
    assert apply(plan, quarantine="s3://media/from disk").counts == {"moved": 3} and len(tree(library)) == 3
    assert undo("s3://media/from disk").counts == {"restored": 3} and tree(library) == before
