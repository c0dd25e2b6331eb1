"""sankid-strfry as strfry drives it, and a stand-in for the daemon's socket."""
import contextlib
import json
import select
import socket
import subprocess
import tempfile
import threading

from programs import BUILD, PATIENCE
from sanki import Game
from signing import Key

PLUGIN = BUILD / "cli/sankid-strfry"
NOW = 1800000000
RELAY = "wss://relay.example.org"
ACCEPT = ("accept", "")
PATIENT = ("--deadline", "9000")  # a loaded machine must not look like a hung daemon


def line_for(event, at=NOW, source="IP4"):
    return json.dumps({"type": "new", "event": event, "receivedAt": at, "sourceType": source,
                       "sourceInfo": "127.0.0.1"}, sort_keys=True, separators=(",", ":"))


def a_ply(at=NOW, **options):
    return Game(RELAY, at=at).ply("e2e4", slot=0, **options)


def deletion(*ids, by=None, tags=(), at=NOW):
    return (by or Key()).sign(5, [*(["e", each] for each in ids), *tags], at=at)


def refused(answer, start):
    return answer[0] == "reject" and answer[1].startswith(start)


class Plugin:
    """A context manager; the plugin must end cleanly with its input, having said nothing more."""

    def __init__(self, *arguments, socket_path="/nonexistent/plugin.sock", **popen):
        self.process = subprocess.Popen([PLUGIN, "--socket", socket_path, *arguments],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, **popen)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        try:
            if not failure and self.process.returncode is None:
                assert self.process.communicate(timeout=PATIENCE)[0] == b""
                assert self.process.returncode == 0
        finally:
            self.process.kill()

    def say(self, line):
        self.process.stdin.write((line if isinstance(line, bytes) else line.encode()) + b"\n")
        self.process.stdin.flush()
        assert select.select([self.process.stdout], [], [], PATIENCE)[0], "the plugin stalled"
        answer = self.process.stdout.readline()
        assert len(answer) <= 8192
        return json.loads(answer)

    def offer(self, event, **envelope):
        """Returns (action, msg)."""
        answer = self.say(line_for(event, **envelope))
        assert answer["id"] == event["id"]
        return answer["action"], answer.get("msg", "")


class ScriptedDaemon:
    """Answers each question with `answer(question)`: a dict, bytes as they are, or None."""

    def __init__(self, evidence=(), answer=None):
        self.evidence, self.questions = set(evidence), []
        self.answer = answer or self.honestly
        self.directory = tempfile.TemporaryDirectory(prefix="sankid-")
        self.path = self.directory.name + "/plugin.sock"
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(self.path)
        self.listener.listen()
        threading.Thread(target=self._serve, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        self.directory.cleanup()

    def plugin(self, *arguments):
        return Plugin(*PATIENT, *arguments, socket_path=self.path)

    def honestly(self, question):
        if question["verb"] == "hopeless":
            return {"judgement": None}
        return {"evidence": [each for each in question["ids"] if each in self.evidence]}

    def _serve(self):
        with contextlib.suppress(OSError):
            while True:
                peer = self.listener.accept()[0]
                threading.Thread(target=self._converse, args=[peer], daemon=True).start()

    def _converse(self, peer):
        with contextlib.suppress(OSError), peer:
            for line in peer.makefile("rb"):
                self.questions.append(question := json.loads(line))
                answer = self.answer(question)
                if isinstance(answer, dict):
                    answer = json.dumps({"id": question["id"], **answer}).encode() + b"\n"
                peer.sendall(answer or b"")
