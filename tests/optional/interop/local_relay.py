"""usage: local_relay.py PORT [pow] [auth]

Runs rust-nostr's LocalRelay on loopback, with its stock limits, until standard input closes.
"""
import asyncio
import sys

from nostr_sdk import LocalRelayBuilder, LocalRelayBuilderNip42, LocalRelayBuilderNip42Mode


async def main(port, *demands):
    builder = LocalRelayBuilder().addr("127.0.0.1").port(int(port))
    if "pow" in demands:
        builder = builder.min_pow(8)
    if "auth" in demands:
        builder = builder.nip42(LocalRelayBuilderNip42(mode=LocalRelayBuilderNip42Mode.READ))
    relay = builder.build()
    await relay.run()
    print("ready", flush=True)
    await asyncio.to_thread(sys.stdin.read)
    relay.shutdown()


asyncio.run(main(*sys.argv[1:]))
