import argparse
import os
import pathlib
import tempfile

import beside_strfry
import catch_up
import hostile
import impostors
import large
import live
import offline
import recipes
import spectators
from loads import LOADS
from measure import limit, row
from traffic import Traffic

PARTS = {"verify": offline.measure, "catch-up": catch_up.measure, "live": live.measure,
         "following": live.measure_following, "idle": catch_up.measure_idle,
         "large": large.measure, "reads": large.measure_reads,
         "intake": hostile.measure_intake, "hostile": hostile.measure,
         "impostors": impostors.measure,
         "costliest": recipes.measure, "spectators": spectators.measure,
         "strfry": beside_strfry.measure}


def main():
    parser = argparse.ArgumentParser(prog="bench/run")
    parser.add_argument("--large", type=int, default=1_000_000, metavar="EVENTS",
                        help="the size of the large store (default: %(default)s)")
    parser.add_argument("--state", type=pathlib.Path, metavar="DIRECTORY",
                        help="for reads: keep the large store here; large starts from a copy")
    parser.add_argument("--load", action="append", choices=[*LOADS, "all"], metavar="NAME",
                        help="for hostile: only this load, of %(choices)s")
    parser.add_argument("--size", action="append", type=int,
                        help="for hostile: this many times the usual size (default: 1 and 10)")
    parser.add_argument("--seconds", type=float, default=10,
                        help="for hostile: of play beside each load (default: %(default)s)")
    parser.add_argument("--play", type=int, default=150, metavar="SECONDS",
                        help="for strfry: how long games are played (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="for costliest")
    parser.add_argument("--keep", action="store_true",
                        help="for costliest: make what it finds a load of hostile")
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    bench = parser.parse_args()
    if unknown := set(bench.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")

    with tempfile.TemporaryDirectory() as directory:
        bench.directory = pathlib.Path(directory)
        bench.traffic = Traffic(bench.directory, "games", games=2000, false_claims=10)
        print("| Work | Measured |\n|---|---|")
        rate, check = limit()
        row(f"the limit: bare signature checks on {len(os.sched_getaffinity(0))} cores",
            f"{rate:,.0f}/s, {check * 1e6:.1f} us each")
        for part in bench.parts or PARTS:
            PARTS[part](bench)


main()
