"""The file that copies of the plugin write. Its format is spelt out: releases must agree on it."""
import os
import struct

import pytest

from strfry_plugin import ACCEPT, Plugin, a_ply

RECORD, RING, ADMITTED = 56, 1 << 21, 2


def begin(folder, first):
    path = folder / "plugin.receipts"
    path.write_bytes(struct.pack("=16sqq24x", b"sankid receipts1", 7, first))
    return path


def admitted(path, first):
    """Their ids, in the file's order."""
    with path.open("rb") as file:
        end, = struct.unpack("=q", os.pread(file.fileno(), 8, 24))
        records = [os.pread(file.fileno(), RECORD, RECORD * (1 + number % RING))
                   for number in range(first, end)]
    return [record[:32].hex() for record in records if record[54] == ADMITTED]


@pytest.mark.parametrize("first", [0, RING - 50])
def test_two_copies_write_every_receipt_also_round_the_end_of_the_ring(tmp_path, first):
    path = begin(tmp_path, first)
    plies = [a_ply() for _ in range(100)]
    with Plugin(socket_path=tmp_path / "plugin.sock") as one, \
            Plugin(socket_path=tmp_path / "plugin.sock") as other:
        for plugin, ply in zip([one, other] * 50, plies):
            assert plugin.offer(ply) == ACCEPT
    assert admitted(path, first) == [ply["id"] for ply in plies]
    assert path.stat().st_size <= RECORD * (1 + RING)


@pytest.mark.parametrize("size", [0, RECORD])
def test_a_file_that_is_cut_short_costs_no_event(tmp_path, size):
    path = begin(tmp_path, 1000)
    with Plugin(socket_path=tmp_path / "plugin.sock") as plugin:
        for ply in [a_ply() for _ in range(10)]:
            assert plugin.offer(ply) == ACCEPT
            os.truncate(path, size)
