"""`sankictl verify` beside Sashité's reference."""
import os

from measure import best_of, limit, row
from programs import SANKICTL, json_lines
from traffic import Traffic


def peers():
    if reference := os.environ.get("REFERENCE"):
        native = {name: value for name, value in os.environ.items() if name != "SANKI_MODULE"}
        yield "the native reference", reference, native
        if "SANKI_MODULE" in os.environ:
            yield "the reference with its module", reference, os.environ


def verify(traffic, work, peer_count=2):
    rate, _ = limit()
    ours, output = best_of(3, [SANKICTL, "--json", "verify", traffic.path])
    traffic.check(json_lines(output.decode()))
    row(f"`verify`, {work}",
        f"{1000 * ours.seconds:,.0f} ms, {traffic.events / ours.seconds:,.0f} events/s, "
        f"{traffic.events / ours.seconds / rate:.0%} of the limit, {ours.resident:.0f} MB")
    for name, program, environment in list(peers())[:peer_count]:
        theirs, output = best_of(2, [program, "verify", traffic.path], env=environment)
        traffic.check(json_lines(output.decode()))
        row(f"the same by {name}",
            f"{1000 * theirs.seconds:,.0f} ms, {theirs.resident:.0f} MB: we are "
            f"{theirs.seconds / ours.seconds:.1f} times as fast, in "
            f"{ours.resident / theirs.resident:.0%} of its memory")


def measure(bench):
    verify(bench.traffic, f"2,000 games ({bench.traffic.events:,} events)")
    verify(Traffic(bench.directory, "marathon", games=0, marathon=1000),
           "600 Plies and 1,000 false Conclusions", peer_count=1)
