"""The daemon catching up from a relay that holds the traffic."""
import contextlib
import os
import time

import measure as meter
from daemon import following
from measure import row
from programs import json_lines
from traffic import PUBLIC_URL, built_in_relay, sankid, strfry_relay

VOUCHED = {"past_tolerance": 1, "trusted_since": "2020-01-01", "keeps_evidence": True,
           "publish_notices": False}


def source(url, name="main", public_url=PUBLIC_URL):
    return following(url, name, public_url=public_url, **VOUCHED)


def settled(status):
    return status["judgements"]["valid"] + status["judgements"]["invalid"]


def catch_up(daemon, traffic, settled_before=0):
    """From starting the daemon until every Conclusion is judged, signed and committed."""
    daemon.launch()
    return meter.until(daemon, lambda now: settled(now) == settled_before + len(traffic.judgements))


def describe(cost, events):
    rate, check = meter.limit()
    return (f"{events / cost.seconds:,.0f} events/s, {events / cost.seconds / rate:.0%} of the "
            f"limit, on {cost.processor / cost.seconds:.2f} cores; signature checks are "
            f"{events * check / cost.processor:.0%} of its time; {cost.resident:.0f} MB")


def deliver_again(daemon, traffic, url):
    before = meter.status(daemon)
    daemon.configure({**source(url), **source(url + "/", "again", "wss://again.example.org")})
    assert daemon.ctl("reload").returncode == 0
    wanted = before["duplicates"] + traffic.events
    cost = meter.until(daemon, lambda now: now["duplicates"] >= wanted
                       and all(relay["state"] == "live" for relay in now["relays"]))
    return cost, meter.status(daemon)["signature_checks"] - before["signature_checks"]


def measure_source(traffic, name, url, theirs):
    with sankid(source(url), start=False) as daemon:
        cost = catch_up(daemon, traffic)
        traffic.check(json_lines(daemon.ctl("--json", "conclusions", "--limit", 100000).stdout))
        row(f"catching up from {name}", describe(cost, traffic.events))
        if theirs:
            row("`strfry import` of the same", f"{traffic.events / theirs.seconds:,.0f} events/s: "
                f"we are {theirs.seconds / cost.seconds:.1f} times as fast")
        else:
            daemon.restart()
            exported = daemon.ctl("export").stdout.splitlines()
            assert sorted(exported) == sorted(traffic.path.read_text().splitlines())
            row("disk, with indexes, judgements and results; every event exported exactly",
                f"{daemon.database.stat().st_size / traffic.events:.0f} bytes an event")
        again, checks = deliver_again(daemon, traffic, url.replace("127.0.0.1", "localhost"))
        row("the same events again, as from a second relay",
            f"{traffic.events / again.seconds:,.0f} events/s, {cost.seconds / again.seconds:.1f} "
            f"times as fast as new ones; {checks} signature checks")


def measure(bench):
    with built_in_relay(bench.traffic) as (url, _):
        measure_source(bench.traffic, "another sankid", url, None)
    if strfry := os.environ.get("STRFRY"):
        with strfry_relay(strfry, bench.traffic) as (url, theirs):
            measure_source(bench.traffic, "strfry", url, theirs)


def measure_idle(_):
    with contextlib.ExitStack() as daemons:
        relays = [daemons.enter_context(sankid()) for _ in range(3)]
        daemon = daemons.enter_context(sankid(
            {f"relay.r{relay.port}": {"url": relay.url} for relay in relays}))
        meter.until(daemon, lambda now: all(relay["state"] == "live" for relay in now["relays"]))
        before = meter.processor_seconds(daemon)
        time.sleep(60)
        row("idle for a minute, with three relays",
            f"{meter.resident_mb(daemon):.1f} MB resident, of which "
            f"{meter.resident_mb(daemon, 'RssAnon'):.1f} MB is its own; "
            f"{(meter.processor_seconds(daemon) - before) / 60:.3%} of a core")
