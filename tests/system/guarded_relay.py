"""A relay that runs the real plugin as strfry does: one writer asks about a batch, then stores it.

tests/optional/strfry/strfry.py has the same methods for a real strfry.
"""
import contextlib
import json
import queue
import subprocess
import threading
import time

from scripted_relay import STOCK, ScriptedRelay
from strfry_plugin import line_for


class GuardedRelay(ScriptedRelay):
    def __init__(self):
        super().__init__(nip11=STOCK)
        self.clock_offset = None
        self.command = self.plugin = None
        self.plugin_lock = threading.RLock()  # the daemon's probes may come at any time
        self.inbox = queue.Queue()
        self.on_message = self._take
        threading.Thread(target=self._write, daemon=True).start()

    def __exit__(self, *_):
        super().__exit__()
        self.guard(None)
        self.inbox.put(None)

    def guard(self, command):
        """Goes on with that plugin, or with None."""
        with self.plugin_lock:
            self._end_plugin()
            self.command = command
        return self

    def kill(self):
        self.stop()
        self._end_plugin()

    def revive(self):
        self.start()

    def freeze(self, frozen):
        """The relay alone, and not its plugin."""
        for client in list(self.clients):
            client.silent = frozen

    def bring_in(self, *events):
        """Past the plugin, as `strfry import` does."""
        self.add(*events)

    def _end_plugin(self):
        with self.plugin_lock:
            plugin, self.plugin = self.plugin, None
        if plugin:
            plugin.terminate()
            plugin.communicate()

    def _take(self, client, message):
        if message[0] == "EVENT":
            self.writes.append(message[1])
            self.inbox.put((client, message[1]))
        return message[0] == "EVENT"

    def _ask(self, event):
        with self.plugin_lock:
            if not self.command:
                return {"action": "accept"}
            plugin = self.plugin = self.plugin or subprocess.Popen(
                "exec " + self.command, shell=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                bufsize=0)
        with contextlib.suppress(OSError, ValueError):
            plugin.stdin.write(line_for(event, at=int(time.time())).encode() + b"\n")
            return json.loads(plugin.stdout.readline())
        self._end_plugin()
        return {"action": "reject", "msg": "error: internal error"}

    def _write(self):
        while first := self.inbox.get():
            batch, accepted = [first], []
            while not self.inbox.empty():
                batch.append(self.inbox.get())
            for client, event in filter(None, batch):
                if (answer := self._ask(event))["action"] == "accept":
                    accepted.append((client, event))
                else:
                    client.send("OK", event["id"], False, answer["msg"])
            for client, event in accepted:
                if event["kind"] == 5:
                    named = {tag[1] for tag in event["tags"]}
                    self.remove(*(held for held in self.events if held["id"] in named))
                if event["id"] not in self.ids:
                    self.add(event)
                client.send("OK", event["id"], True, "")
