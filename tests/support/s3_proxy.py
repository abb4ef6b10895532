"""A loopback proxy in front of an S3 server, which delays or fails requests on demand."""

import socket
import socketserver
import threading
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

UNAVAILABLE = b"HTTP/1.1 503 Service Unavailable\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(self.server.upstream) as upstream:
            for end in (upstream, self.request):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self.answer, args=[upstream], daemon=True).start()
            while data := self.request.recv(1 << 20):
                if data.startswith((b"GET /", b"HEAD /", b"PUT /", b"POST /", b"DELETE /")):
                    time.sleep(self.server.delay_s)
                    if self.server.failures:
                        self.server.failures -= 1
                        return self.request.sendall(UNAVAILABLE)
                upstream.sendall(data)
        return None

    def answer(self, upstream):
        with suppress(OSError):
            while data := upstream.recv(1 << 20):
                self.server.bytes_sent += len(data)
                self.request.sendall(data)
            self.request.shutdown(socket.SHUT_RDWR)


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads, request_queue_size = True, 256
    delay_s = failures = bytes_sent = 0


@contextmanager
def s3_proxy(url):
    with Proxy(("127.0.0.1", 0), Relay) as proxy:
        proxy.upstream = "127.0.0.1", urlsplit(url).port
        proxy.url = f"http://127.0.0.1:{proxy.server_address[1]}"
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
