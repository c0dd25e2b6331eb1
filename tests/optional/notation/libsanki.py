"""libsanki's notation calls, through ctypes."""
import ctypes

from programs import BUILD

library = ctypes.CDLL(BUILD / "kernel/libsanki.so")
library.sanki_rules_builtin.restype = library.sanki_game_create.restype = ctypes.c_void_p
library.sanki_game_position.restype = ctypes.c_void_p
for call in ("position_parse", "fen_parse", "fen_write", "in_check", "game_undo"):
    getattr(library, "sanki_" + call).restype = ctypes.c_bool
RULES = ctypes.c_void_p(library.sanki_rules_builtin())
Position = ctypes.c_uint64 * 64
Counters = ctypes.c_uint32 * 2


class GameState(ctypes.Structure):
    _fields_ = [("length", ctypes.c_size_t), ("status", ctypes.c_int), ("result", ctypes.c_uint32),
                ("counters", Counters), ("occurrences", ctypes.c_uint32)]


library.sanki_game_state.restype = GameState


def sized(text):
    return text.encode(), ctypes.c_size_t(len(text.encode()))


def from_feen(feen):
    position = Position()
    assert library.sanki_position_parse(position, RULES, *sized(feen)), feen
    return position


def from_fen(fen):
    position, counters = Position(), Counters()
    assert library.sanki_fen_parse(position, counters, RULES, *sized(fen)), fen
    return position, counters


def fen(position, counters):
    out = ctypes.create_string_buffer(112)
    assert library.sanki_fen_write(position, counters, out)
    return out.value.decode()


def write(notation, position, content):
    """The move's spelling, or "" if it is illegal."""
    out = ctypes.create_string_buffer(16)
    getattr(library, f"sanki_{notation}_write")(position, *sized(content), out)
    return out.value.decode()


def parse(notation, position, text):
    """The move's content, or "" if it is illegal."""
    move = ctypes.create_string_buffer(34)
    getattr(library, f"sanki_{notation}_parse")(position, *sized(text), move)
    return move.raw[2:].partition(b"\0")[0].decode()
