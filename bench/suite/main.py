import argparse
import os
import pathlib
import tempfile

import catch_up
import large
import live
import offline
from measure import limit, row
from traffic import Traffic

PARTS = {"verify": offline.measure, "catch-up": catch_up.measure, "live": live.measure,
         "following": live.measure_following, "idle": catch_up.measure_idle,
         "large": large.measure}


def main():
    parser = argparse.ArgumentParser(prog="bench/run")
    parser.add_argument("--large", type=int, default=1_000_000, metavar="EVENTS",
                        help="the size of the large store (default: %(default)s)")
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    bench = parser.parse_args()
    if unknown := set(bench.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")

    with tempfile.TemporaryDirectory() as directory:
        bench.directory = pathlib.Path(directory)
        bench.traffic = Traffic(bench.directory, "games", games=2000, false_claims=5)
        print("| Work | Measured |\n|---|---|")
        rate, check = limit()
        row(f"the limit: bare signature checks on {len(os.sched_getaffinity(0))} cores",
            f"{rate:,.0f}/s, {check * 1e6:.1f} us each")
        for part in bench.parts or PARTS:
            PARTS[part](bench)


main()
