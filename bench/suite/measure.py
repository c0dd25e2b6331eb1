"""Clocks, meters and the table."""
import dataclasses
import json
import os
import pathlib
import socket
import statistics
import subprocess
import time

from programs import BUILD


def row(work, figure):
    print(f"| {work} | {figure} |", flush=True)


@dataclasses.dataclass
class Cost:
    seconds: float
    processor: float  # seconds, over all threads
    resident: float   # MB at its peak


def limit():
    """Bare signature checks a second on all cores, and processor seconds for each."""
    runs = [subprocess.check_output([BUILD / "bench/limit"]).split() for _ in range(3)]
    return max(float(run[0]) for run in runs), min(float(run[1]) for run in runs) / 1e6


def run(command, stdout=subprocess.PIPE, **options):
    """Returns the command's Cost and its output."""
    began = time.perf_counter()
    # A child forked from here would count this process toward its own peak size.
    with subprocess.Popen(["/usr/bin/time", "--quiet", "-f", "\n%U %S %M", *map(str, command)],
                          stdout=stdout, stderr=subprocess.PIPE, **options) as process:
        output, errors = process.communicate()
    seconds = time.perf_counter() - began
    assert process.returncode in (0, 4), errors.decode()
    user, system, kilobytes = map(float, errors.split()[-3:])
    return Cost(seconds, user + system, kilobytes / 1024), output


def best_of(count, command, **options):
    return min((run(command, **options) for _ in range(count)), key=lambda ran: ran[0].seconds)


def median_ms(action, count=21):
    def once():
        began = time.perf_counter()
        action()
        return 1000 * (time.perf_counter() - began)
    return statistics.median(once() for _ in range(count))


def processor_seconds(daemon):
    return sum(int(path.read_text().split()[0]) / 1e9
               for path in pathlib.Path(f"/proc/{daemon.process.pid}/task").glob("*/schedstat"))


def resident_mb(daemon, line="VmRSS"):
    status = pathlib.Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(status.split(line + ":")[1].split()[0]) / 1024


def status(daemon):
    """Without starting sankictl, which would take the cores that are being measured."""
    with socket.socket(socket.AF_UNIX) as admin:
        try:
            admin.connect(os.fspath(daemon.socket))
        except OSError:
            assert daemon.process.poll() is None, daemon.log()
            return None
        admin.sendall(b'{"verb":"status"}\n')
        with admin.makefile() as lines:
            return json.loads(lines.readline())


def until(daemon, condition, pause=0.02):
    """The Cost to the daemon of getting its status to meet the condition."""
    began, processor = time.perf_counter(), processor_seconds(daemon)
    while not ((now := status(daemon)) and condition(now)):
        time.sleep(pause)
    return Cost(time.perf_counter() - began, processor_seconds(daemon) - processor,
                resident_mb(daemon, "VmHWM"))
