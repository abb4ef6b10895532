"""A few lines of S3 on loopback, with the habits of Amazon's that SeaweedFS lacks."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

WHEN = "2020-01-01T00:00:00Z"


def etag(body):
    return f'"{hashlib.md5(body).hexdigest()}"'


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, query = self.server, dict(parse_qsl(urlsplit(self.path).query))
        server.requests += 1
        if server.down:
            self.reply(503)
        elif "list-type" in query:
            self.list(query.get("prefix", ""), query)
        elif (body := server.objects.get(self.key())) is None or self.key() in server.forbidden:
            self.reply(403 if server.only_prefix else 404)
        else:
            self.reply(200, body, {"ETag": etag(body), "Last-Modified": "Wed, 01 Jan 2020 00:00:00 GMT"})

    do_HEAD = do_GET

    def do_PUT(self):
        body, old = self.rfile.read(int(self.headers["Content-Length"])), self.server.objects.get(self.key())
        if (self.headers["If-None-Match"] and old) or self.headers["If-Match"] not in (None, old and etag(old)):
            return self.reply(412)
        self.server.objects[self.key()] = body
        if self.server.lost_replies:
            self.server.lost_replies -= 1
            return None
        return self.reply(200, headers={"ETag": etag(body)})

    def list(self, prefix, query):
        if not prefix.startswith(self.server.only_prefix):
            return self.reply(403)
        found = {}
        for key, body in sorted(self.server.objects.items()):
            name, slash, _ = key.removeprefix(prefix).partition(query.get("delimiter", "\0"))
            if key.startswith(prefix) and slash:
                found[name + slash] = f"<CommonPrefixes><Prefix>{prefix}{name}/</Prefix></CommonPrefixes>"
            elif key.startswith(prefix):
                details = f"<Size>{len(body)}</Size><ETag>{etag(body)}</ETag><LastModified>{WHEN}</LastModified>"
                found[name] = f"<Contents><Key>{key}</Key>{details}</Contents>"
        page = "".join(found.values())
        if "continuation-token" not in query:  # as after many deletions in a versioned bucket
            page = "<IsTruncated>true</IsTruncated><NextContinuationToken>more</NextContinuationToken>"
        return self.reply(200, f"<ListBucketResult>{page}</ListBucketResult>".encode())

    def key(self):
        return unquote(urlsplit(self.path).path).split("/", 2)[2]

    def reply(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body * (self.command != "HEAD"))

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    only_prefix, forbidden, down, lost_replies, requests = "", (), False, 0, 0


@contextmanager
def fake_s3():
    """One bucket, by any name. Yields the server, whose `objects` maps keys to bytes."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.objects, server.url = {}, f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
