"""`apply --copy-to` on each kind of dataset, read back with the libraries that users read them with."""

import io
import json
import shutil
import tarfile
from datetime import date, datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, QueryBuilder, write_deltalake

import mediaprint
from corpus import texture
from fake_s3 import fake_s3
from mediaprint import MediaprintError
from mediaprint.pipelines.copying.operation import copy_kept
from mediaprint.storage import s3

SEEDS = [0, 1, 0, 2, 3, 1]  # of each sample's picture
KEPT = [0, 1, 3, 4]
CARD = """---
dataset_info:
  splits:
  - name: train
    num_bytes: 1
    num_examples: 6
license: mit
---
# Six pictures
"""


def png(seed):
    file = io.BytesIO()
    texture(seed, 48).save(file, "PNG")
    return file.getvalue()


def write_files(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())


def write_shard(path, members):
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:gz" if path.name.endswith("gz") else "w") as shard:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size, member.mtime, member.uname = len(data), 1234, "someone"
            shard.addfile(member, io.BytesIO(data))


def samples(*numbers):
    parts = {"png": lambda n: png(SEEDS[n]), "json": lambda n: b'{"n": %d}' % n, "cls": lambda n: b"%d" % n}
    return {f"{number}.{extension}": make(number) for number in numbers for extension, make in parts.items()}


def contents(folder):
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def names_in(shard):
    with tarfile.open(shard) as archive:
        return archive.getnames()


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Each folder is a dataset of the same six samples."""
    root, numbers = tmp_path_factory.mktemp("datasets"), list(range(6))
    for name, held in {"0.tar": (0, 1), "1.tar.gz": (2, 3, 4), "2.tar": (5,)}.items():
        write_shard(root / "shards" / name, samples(*held))

    features = {"image": {"_type": "Image"}, "n": {"names": list("abcdef"), "_type": "ClassLabel"}}
    images = [{"bytes": png(seed), "path": "image.png"} for seed in SEEDS]
    table = pa.table({"image": images, "n": numbers})
    table = table.replace_schema_metadata({"huggingface": json.dumps({"info": {"features": features}})})
    write_files(root / "hub", {"README.md": CARD, "data/.train-0.parquet.crc": "stale"})
    pq.write_table(table[:5], root / "hub/data/train-0.parquet", row_group_size=2, compression="zstd")
    pq.write_table(table[5:], root / "hub/data/train-1.parquet")

    listing = "file_name,n\n" + "".join(f"all/{n}.png,{n}\n" for n in numbers)
    write_files(root / "folder", {f"all/{n}.png": png(SEEDS[n]) for n in numbers} | {"metadata.csv": listing})
    write_files(root / "captioned", samples(*numbers))
    (root / "links").mkdir()
    write_files(root / "blobs", {f"{n}": png(SEEDS[n]) for n in numbers})
    for n in numbers:
        (root / f"links/{n}.png").symlink_to(root / f"blobs/{n}")

    rows = {"data": list(map(png, SEEDS)), "n": numbers, "day": [date(2024, 1, 1 + n // 2) for n in numbers]}
    write_deltalake(root / "delta", pa.table(rows | {"data": [png(9)] * 6}), partition_by="day")
    write_deltalake(root / "delta", pa.table(rows), partition_by="day", mode="overwrite")
    return root


@pytest.fixture(scope="module")
def plans(spark, root, tmp_path_factory):
    """One `dedup` of them all lists and hashes the samples. Which to keep is decided here, by their number."""
    lake = tmp_path_factory.mktemp("lake")
    mediaprint.index(spark, [root / name for name in ("shards", "hub", "folder", "captioned", "links", "delta")], lake)
    plan = mediaprint.dedup(spark, None, lake).toPandas().drop(columns="attributes")

    def plan_for(name):
        rows = plan[plan.source == str(root / name)]
        order = rows.path.str.extract(r"(day=.*)/")[0].fillna("") + rows.path
        rows = rows.loc[order.sort_values().index]
        return rows.assign(keep=(rows.status != "ok") | ~rows.media_id.duplicated())

    return plan_for


@pytest.fixture
def copied(spark, plans, tmp_path):
    def copy(plan, **settings):
        (plans(plan) if isinstance(plan, str) else plan).to_csv(tmp_path / "plan.csv", index=False)
        return copy_kept(spark, tmp_path / "plan.csv", tmp_path / "clean", **settings).first()

    return copy


@pytest.fixture
def load_dataset(tmp_path, monkeypatch):
    for name in ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE", "HF_HUB_DISABLE_TELEMETRY"):
        monkeypatch.setenv(name, "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
    import datasets

    return lambda folder: datasets.load_dataset(str(folder), split="train", cache_dir=str(tmp_path / "cache"))


def test_shards_keep_their_order_side_files_and_headers(copied, load_dataset, root, tmp_path):
    import webdataset

    before = contents(root / "shards")
    summary = copied("shards")
    assert (summary.files, summary.samples, summary.left_out) == (3, 4, 2)
    urls = [str(tmp_path / "clean" / name) for name in sorted(before)]
    read = [
        (each["__key__"], each["png"], each["cls"], each["json"])
        for each in webdataset.WebDataset(urls, shardshuffle=False)
    ]
    assert read == [(str(n), png(SEEDS[n]), b"%d" % n, b'{"n": %d}' % n) for n in KEPT]
    assert contents(tmp_path / "clean")["0.tar"] == before["0.tar"] and contents(root / "shards") == before
    for name in ("0.tar", "2.tar"):  # `datasets` takes no mix of tar and tar.gz
        write_files(tmp_path / "plain", {name: contents(tmp_path / "clean")[name]})
    assert list(load_dataset(tmp_path / "plain")["cls"]) == [0, 1]


def test_a_hugging_face_repository_loads_with_its_features(copied, load_dataset, root, tmp_path):
    copied("hub")
    dataset = load_dataset(tmp_path / "clean")
    assert list(dataset["n"]) == KEPT and dataset.features["n"].names == list("abcdef")
    assert dataset[2]["image"].tobytes() == texture(2, 48).tobytes()
    old, new = (pq.ParquetFile(folder / "data/train-0.parquet") for folder in (root / "hub", tmp_path / "clean"))
    assert new.schema_arrow.equals(old.schema_arrow, check_metadata=True)
    assert (new.num_row_groups, new.metadata.row_group(0).column(0).compression) == (3, "ZSTD")
    assert (tmp_path / "clean/README.md").read_text().endswith("license: mit\n---\n# Six pictures\n")
    assert not list((tmp_path / "clean").rglob("*.crc"))


def test_an_image_folder_loads_with_its_metadata(copied, load_dataset, root, tmp_path):
    copied("folder")
    assert list(load_dataset(tmp_path / "clean")["n"]) == KEPT
    assert (tmp_path / "clean/all/0.png").stat().st_mtime_ns == (root / "folder/all/0.png").stat().st_mtime_ns


def test_side_files_go_with_their_picture(copied, tmp_path):
    copied("captioned")
    assert contents(tmp_path / "clean") == samples(*KEPT)


def test_a_folder_of_links_is_copied_under_their_names(copied, tmp_path):
    copied("links")
    assert contents(tmp_path / "clean") == {f"{n}.png": png(SEEDS[n]) for n in KEPT}


def test_a_delta_table_keeps_its_schema_and_partitions_and_no_dead_rows(copied, spark, root, tmp_path):
    copied("delta")
    old, new = DeltaTable(root / "delta"), DeltaTable(tmp_path / "clean")
    assert new.to_pyarrow_table().sort_by("n") == old.to_pyarrow_table().sort_by("n").take(KEPT)
    assert new.metadata().partition_columns == ["day"] and new.metadata().id != old.metadata().id
    assert spark.read.format("delta").load((tmp_path / "clean").as_uri()).where("day > '2024-01-01'").count() == 2


def test_several_sources_keep_their_folders_and_a_collection_can_be_chosen(copied, plans, tmp_path):
    plan = pd.concat([plans("shards").assign(collection="train"), plans("captioned")])
    copied(plan)
    assert {name.partition("/")[0] for name in contents(tmp_path / "clean")} == {"shards", "captioned"}
    shutil.rmtree(tmp_path / "clean")
    copied(plan, collection="train")
    assert set(contents(tmp_path / "clean")) == {"0.tar", "1.tar.gz", "2.tar"}


def test_an_interrupted_copy_is_finished_and_no_other_folder_is_written_to(copied, plans, spark, root, tmp_path):
    copied("shards")
    whole = contents(tmp_path / "clean")
    (tmp_path / "clean/1.tar.gz").rename(tmp_path / "clean/.1.tar.gz.77.partial")
    summary = copied("shards")
    assert (summary.files, summary.resumed) == (1, 2) and contents(tmp_path / "clean") == whole
    assert not list((tmp_path / "clean").glob(".*.partial"))
    for folder, message in {root / "shards/clean": "lies in the source", root / "hub": "not empty"}.items():
        with pytest.raises(MediaprintError, match=message):
            copy_kept(spark, tmp_path / "plan.csv", folder)
    with pytest.raises(MediaprintError, match="copy of another plan"):
        copied(plans("shards").assign(keep=True))
    with pytest.raises(MediaprintError, match="keeps no file"):
        copied(plans("shards").query("not keep"))


@pytest.mark.parametrize("name", ["shards", "hub", "captioned"])
def test_a_source_that_changed_is_not_copied_by_its_old_plan(copied, plans, name, tmp_path):
    plan = plans(name)
    stale = plan[plan.status == "ok"].path.iloc[0]
    with pytest.raises(MediaprintError, match="has changed since the plan"):
        copied(plan.assign(media_id=plan.media_id.mask(plan.path == stale, "0" * 32)))
    assert not [file for file in contents(tmp_path / "clean") if stale.partition("#")[0].endswith(file)]


def test_the_command_copies_manifests_and_a_table_with_mapped_columns(command, tmp_path):
    source, clean, plan = tmp_path / "source", tmp_path / "clean", tmp_path / "plan.parquet"
    write_files(source, {f"pictures/{name}.png": png(seed) for name, seed in {"a": 0, "a2": 0, "b": 1, "c": 2}.items()})
    write_files(source, {"list.csv": "n,path\n1,pictures/a.png\n2,pictures/a2.png\n3,pictures/gone.png\n"})
    pq.write_table(
        pa.table({"path": [f"{source}/pictures/{name}.png" for name in ("a2", "b")]}), source / "list.parquet"
    )
    mapped = {"configuration": {"delta.columnMapping.mode": "name"}}
    write_deltalake(source / "paths", pa.table({"file": ["pictures/a2.png", "pictures/c.png"]}), **mapped)
    cells = pa.table({"image": [png(7), png(0)], "day": ["1 %", "2"], "at": [datetime(2024, 1, 1)] * 2})
    write_deltalake(source / "cells", cells, partition_by="day", **mapped)
    sources = [source / name for name in ("list.csv", "list.parquet", "paths", "cells")]
    assert command("dedup", *sources, "--lake", tmp_path / "lake", "--prefer", "shortest-path", "-o", plan)[0] == 0
    code, printed, error = command("apply", plan, "--copy-to", clean, "--json")
    assert code == 0, error
    assert [json.loads(printed)[name] for name in ("samples", "left_out", "unavailable")] == [4, 2, 1]
    assert (clean / "list.csv").read_text() == "n,path\n1,pictures/a.png\n"
    assert pq.read_table(clean / "list.parquet")["path"].to_pylist() == [f"{clean}/pictures/b.png"]
    assert (
        rows_of(clean / "paths") == [{"file": "pictures/c.png"}] and rows_of(clean / "cells") == cells.to_pylist()[:1]
    )

    assert command("mark", "keep", source / "pictures/a2.png", "--lake", tmp_path / "lake")[0] == 0
    assert command("apply", plan, "--copy-to", tmp_path / "marked", "--lake", tmp_path / "lake")[0] == 0
    assert (tmp_path / "marked/pictures/a2.png").exists()


def rows_of(table):
    return pa.table(
        QueryBuilder().register("rows", DeltaTable(table)).execute("SELECT * FROM rows").read_all()
    ).to_pylist()


def test_a_copy_goes_to_s3(copied, spark, monkeypatch, tmp_path):
    copied("shards")
    with fake_s3() as server:
        keys = dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "test") | {"AWS_REGION": "us-east-1"}
        for name, value in (keys | dict.fromkeys(("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"), server.url)).items():
            monkeypatch.setenv(name, value)
        s3.client.cache_clear()
        counts = [copy_kept(spark, tmp_path / "plan.csv", "s3://bucket/clean").first().resumed for _ in range(2)]
    s3.client.cache_clear()
    assert json.loads(server.objects.pop("clean/.mediaprint-copy"))["complete"] and counts == [0, 3]
    assert server.objects == {f"clean/{name}": data for name, data in contents(tmp_path / "clean").items()}


def test_names_that_mislead_cost_no_file(spark, load_dataset, tmp_path):
    files = {"a.tar#b.png": png(0), "a cover.png": png(1), "the same cover.png": png(1), "the same cover.pdf": b"%PDF"}
    write_files(tmp_path / "odd", files)
    write_shard(tmp_path / "odd/shards/0 again.tar", samples(3))
    write_shard(tmp_path / "odd/shards/1.tar", samples(3, 4))
    plan = mediaprint.dedup(spark, tmp_path / "odd", tmp_path / "lake", prefer="shortest-path", drop="edited")
    assert copy_kept(spark, plan, tmp_path / "clean").first().left_out == 2
    assert contents(tmp_path / "clean").keys() == files.keys() - {"the same cover.png"} | {"shards/1.tar"}
    assert list(load_dataset(tmp_path / "clean/shards")["cls"]) == [3, 4]
