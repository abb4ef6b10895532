"""Indexing from a local SeaweedFS, through a proxy that adds nothing and then 30 ms to each request."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from corpora import jpegs_in
from harness import mediaprint, timings

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from mediaprint.sources import content
from mediaprint.storage import s3
from s3_proxy import s3_proxy
from servers import s3_server


def main(photos, count, scratch):
    with s3_server(scratch) as environment, s3_proxy(environment["AWS_ENDPOINT_URL"]) as proxy:
        os.environ.update(environment, AWS_EC2_METADATA_DISABLED="true")
        s3.client().create_bucket(Bucket="media")

        def upload(number):
            body = photos[number % len(photos)].read_bytes() + str(number).encode()
            s3.client().put_object(Bucket="media", Key=f"{number // 1000}/{number}.jpg", Body=body)

        list(content.overlapped(upload, range(count)))
        rates = {}
        for proxy.delay_s in (0, 0.03):
            lake = scratch / f"lake-{proxy.delay_s}"
            done = mediaprint("index", "s3://media", "--lake", lake, env=os.environ | {"AWS_ENDPOINT_URL": proxy.url})
            assert done.summary["read"] == count and not done.summary["failed"]
            phases = timings(lake)
            rates[proxy.delay_s] = count / (phases["list"] + phases["fingerprint"])
            print(
                f"{1000 * proxy.delay_s:.0f} ms added: {rates[proxy.delay_s]:.0f} files a second, listing and reading"
            )
    print(f"{rates[0.03] / rates[0]:.0%} of the throughput is left")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of JPEGs")
    parser.add_argument("--files", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(jpegs_in(options.photos), options.files, Path(folder))
