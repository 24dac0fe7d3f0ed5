"""A bad network between a client and a server on loopback."""

import select
import socket
import socketserver
import threading
from contextlib import suppress


class Relay:
    """It loses the reply to the first request that holds `lose`.

    The reply to one that holds `cut` breaks off in the middle of its fourth event.
    """

    def __init__(self, url, lose=b"\0", cut=b"\0"):
        self._port, self._lose, self._cut = int(url.rpartition(":")[2]), lose, cut
        self._requests = []

    def __enter__(self):
        self._server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), self._carry)
        self._server.daemon_threads = True
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def count(self, words):
        return sum(words in request for request in self._requests)

    def _carry(self, client, *_):
        request = reply = b""
        with suppress(OSError), socket.create_connection(("127.0.0.1", self._port)) as server:
            while data := (sender := select.select([client, server], [], [])[0][0]).recv(65536):
                if sender is client:
                    if data.startswith((b"GET ", b"POST ")):
                        self._requests.append(request := data)
                        reply = b""
                    server.sendall(data)
                    continue
                if self._lose in request and self.count(self._lose) == 1:
                    return
                sent, reply = len(reply), reply + data
                if self._cut in request and len(pieces := reply.split(b'"kind"')) > 4:
                    client.sendall(b'"kind"'.join(pieces[:4])[sent:])
                    return
                client.sendall(data)
