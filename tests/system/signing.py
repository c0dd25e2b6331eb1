"""Keys and signed events, made with the system's libsecp256k1 and none of our own code."""
import ctypes
import ctypes.util
import hashlib
import json
import os
import time

_library = ctypes.CDLL(ctypes.util.find_library("secp256k1"))
_library.secp256k1_context_create.restype = ctypes.c_void_p
_context = ctypes.c_void_p(_library.secp256k1_context_create(0x301))


def event_id(event):
    values = [0] + [event[name] for name in ("pubkey", "created_at", "kind", "tags", "content")]
    text = json.dumps(values, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(text.encode()).hexdigest()


def is_genuine(event):
    pubkey = ctypes.create_string_buffer(64)
    return bool(
        event["id"] == event_id(event)
        and _library.secp256k1_xonly_pubkey_parse(_context, pubkey, bytes.fromhex(event["pubkey"]))
        and _library.secp256k1_schnorrsig_verify(
            _context, bytes.fromhex(event["sig"]), bytes.fromhex(event["id"]),
            ctypes.c_size_t(32), pubkey))


def tag_values(event, name):
    return [tag[1] for tag in event["tags"] if tag[0] == name]


class Key:
    """A new key, or always the same one for a name."""

    def __init__(self, name=None):
        self.secret = hashlib.sha256(name.encode()).digest() if name else os.urandom(32)
        self._pair = ctypes.create_string_buffer(96)
        point, pubkey = ctypes.create_string_buffer(64), ctypes.create_string_buffer(32)
        assert _library.secp256k1_keypair_create(_context, self._pair, self.secret)
        _library.secp256k1_keypair_xonly_pub(_context, point, None, self._pair)
        _library.secp256k1_xonly_pubkey_serialize(_context, pubkey, point)
        self.pubkey = pubkey.raw.hex()

    def sign(self, kind, tags=(), content="", at=None):
        event = {"pubkey": self.pubkey, "created_at": int(time.time()) if at is None else at,
                 "kind": kind, "tags": list(tags), "content": content}
        event["id"] = event_id(event)
        sig = ctypes.create_string_buffer(64)
        assert _library.secp256k1_schnorrsig_sign32(
            _context, sig, bytes.fromhex(event["id"]), self._pair, None)
        return {**event, "sig": sig.raw.hex()}
