"""Makes the system under a daemon fail, through tests/faults/inject.c."""
import contextlib
import ctypes
import mmap
import os
import subprocess

from programs import BUILD, SANKID


def allocator_is_linked_in():
    """As clang's sanitizers are. A program's own malloc comes before any that is preloaded."""
    return "malloc" in subprocess.check_output(["nm", "-D", "--defined-only", SANKID],
                                               text=True).split()


class Cues(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int64) for name in
                ("write_errno", "sync_errno", "clock_offset", "allocation_odds", "injected")]


class Faults:
    def __init__(self, directory):
        path = directory / "cues"
        path.write_bytes(bytes(ctypes.sizeof(Cues)))
        with path.open("r+b") as file:
            self.cues = Cues.from_buffer(mmap.mmap(file.fileno(), 0))
        self.environment = {
            "SANKID_FAULTS": str(path),
            "LD_PRELOAD": str(BUILD / "tests/faults/libinject.so"),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        }

    @contextlib.contextmanager
    def injecting(self, **cues):
        try:
            for name, value in cues.items():
                setattr(self.cues, name, value)
            yield
        finally:
            for name in cues:
                setattr(self.cues, name, 0)
