"""Many loopback connections to one relay, cheap enough that the relay keeps the cores."""
import collections
import contextlib
import json
import select
import socket
import struct
import time
from collections.abc import Iterable, Iterator

HANDSHAKE = (b"GET / HTTP/1.1\r\nhost: 127.0.0.1\r\nupgrade: websocket\r\nconnection: upgrade\r\n"
             b"sec-websocket-version: 13\r\nsec-websocket-key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n")
TEXT, UNFINISHED, PING = 0x81, 0x01, 0x89
HANG_UP = b""


def frame(payload: bytes, first: int = TEXT) -> bytes:
    """The mask is zero, which leaves the payload as it is."""
    size = len(payload)
    length = (bytes([0x80 | size]) if size < 126 else b"\xfe" + struct.pack(">H", size)
              if size < 65536 else b"\xff" + struct.pack(">Q", size))
    return bytes([first]) + length + bytes(4) + payload


def message(*parts: object) -> bytes:
    return frame(json.dumps(parts, separators=(",", ":")).encode())


class Peer:
    """One blocking WebSocket."""

    def __init__(self, port: int, address: str = "") -> None:
        """It comes from the address, as through a proxy."""
        self.socket = socket.create_connection(("127.0.0.1", port), 30)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        forwarded = f"x-forwarded-for: {address}\r\n" if address else ""
        self.socket.sendall(HANDSHAKE[:-2] + forwarded.encode() + b"\r\n")
        if not self.socket.recv(4096).startswith(b"HTTP/1.1 101"):
            self.socket.close()
            raise ConnectionRefusedError
        self.unread = b""

    def fileno(self) -> int:
        return self.socket.fileno()

    def send(self, *parts: object) -> None:
        self.socket.sendall(message(*parts))

    def read(self) -> list[list]:
        """Waits for bytes, and returns the messages that they complete."""
        received = self.socket.recv(1 << 16)
        if not received:
            raise ConnectionResetError
        data, messages = self.unread + received, []
        while len(data) >= 2:
            start = {126: 4, 127: 10}.get(data[1], 2)
            end = start + (data[1] if start == 2 else int.from_bytes(data[2:start], "big"))
            if len(data) < end:
                break
            if data[0] == TEXT:
                messages.append(json.loads(data[start:end]))
            data = data[end:]
        self.unread = data
        return messages

    def ask(self, *parts: object) -> list:
        """The first answer that is not an event."""
        self.send(*parts)
        while not (answers := [answer for answer in self.read() if answer[0] != "EVENT"]):
            continue
        return answers[0]


class Stranger:
    """Sends what its script gives as fast as it is taken, and comes back when it is closed."""

    def __init__(self, script: Iterable[bytes], reads: bool = True, http: bool = False) -> None:
        self.script, self.reads, self.http = script, reads, http
        self.socket: socket.socket
        self.pieces: Iterator[bytes]
        self.unsent = memoryview(b"")
        self.greeted = False


class Crowd(contextlib.ExitStack):
    def __init__(self, port: int, strangers: Iterable[Stranger]) -> None:
        super().__init__()
        self.port, self.absent = port, collections.deque(strangers)
        self.poller = self.enter_context(select.epoll())
        self.present: dict[int, Stranger] = {}
        self.callback(lambda: [one.socket.close() for one in self.present.values()])
        self.sent = 0
        self.sink = bytearray(1 << 18)

    def arrive(self, one: Stranger) -> None:
        one.socket = socket.socket()
        one.socket.setblocking(False)
        if not one.reads:
            one.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        one.socket.connect_ex(("127.0.0.1", self.port))
        one.pieces, one.greeted = iter(one.script), one.http
        one.unsent = memoryview(b"" if one.http else HANDSHAKE)
        self.present[one.socket.fileno()] = one
        self.poller.register(one.socket, select.EPOLLIN | select.EPOLLOUT)

    def serve(self, one: Stranger, ready: int) -> None:
        if ready & ~select.EPOLLOUT:
            if not one.socket.recv_into(self.sink) or not (
                    one.greeted or self.sink.startswith(b"HTTP/1.1 101")):
                raise ConnectionResetError
            if not one.greeted:
                one.greeted = True
                self.poller.modify(one.socket, select.EPOLLOUT | select.EPOLLIN * one.reads)
        if not ready & select.EPOLLOUT:
            return
        if not one.unsent:
            piece = next(one.pieces, None) if one.greeted else None
            if piece == HANG_UP:
                raise ConnectionResetError
            if piece is None:
                self.poller.modify(one.socket, select.EPOLLIN * (one.reads or not one.greeted))
                return
            one.unsent = memoryview(piece)
        size = one.socket.send(one.unsent)
        one.unsent = one.unsent[size:]
        self.sent += size

    def run(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            for _ in range(min(64, len(self.absent))):
                self.arrive(self.absent.popleft())
            for descriptor, ready in self.poller.poll(0.01, 256):
                try:
                    self.serve(self.present[descriptor], ready)
                except BlockingIOError:
                    continue
                except OSError:
                    self.absent.append(self.present.pop(descriptor))
                    self.absent[-1].socket.close()
