"""Whole sessions as editable drafts, which are signed again with their references kept."""
import json

from sanki import FOOLS_MATE, Game
from signing import Key

T0 = 1700000000
RELAY = "wss://relay.example.org"
KEYS = {name: Key(name) for name in ("first", "second", "matchmaker", "timestamper", "stranger")}
SIGNERS = {key.pubkey: key for key in KEYS.values()}


def draft(paired=False, attested=False, **options):
    """The events of a fool's mate and its true Conclusion."""
    game = Game(RELAY, at=T0, players=(KEYS["first"], KEYS["second"]),
                matchmaker=KEYS["matchmaker"] if paired else None,
                timestamper=KEYS["timestamper"] if attested else None, **options)
    game.play(FOOLS_MATE)
    game.conclude("checkmate", winner="second")
    return json.loads(json.dumps(game.events))  # so that no two events share a tag


def sign_again(events, salt):
    """Each event gets a tag with `salt`, so that many sessions fit in one dump."""
    new_ids = {}

    def renamed(item):
        new = new_ids.get(item.lower(), item)
        return new if item.islower() else new.upper() if new != item else item

    signed = []
    for event in events:
        tags = [[renamed(item) for item in tag] for tag in event["tags"]] + [["salt", str(salt)]]
        signed.append(SIGNERS[event["pubkey"]].sign(event["kind"], tags, event["content"],
                                                    event["created_at"]))
        new_ids.setdefault(event["id"], signed[-1]["id"])
    return signed
