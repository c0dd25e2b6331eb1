"""Legal messages of any shape, and a seeded search for those that cost most for each byte."""
import argparse
import json
import pathlib
import random
import time

from crowd import Peer, message
from measure import processor_seconds, row
from signing import Key
from traffic import sankid

FOUND = pathlib.Path(__file__).with_name("costliest.json")
MESSAGE_SIZE_MAX = 128 << 10
CHOICES = {
    "verb": ["EVENT", "REQ", "COUNT", "NEG-OPEN"],
    "kind": [0, 3, 5, 30420, 3410],
    "tags": [0, 1, 16, 64, 500, 2000],
    "content": [0, 1000, 100_000],
    "filters": [1, 2, 8, 32],
    "first": [None, "ids", "authors", "#t"],
    "lists": [0, 1, 4, 7],
    "values": [1, 8, 100, 2000],
    "known": [False, True],  # whether the values are ones that stored events have
    "limit": [None, 0, 1, 5000],
}
LETTERS = "tuvwxyza"


def furnishing() -> list[bytes]:
    """Events for queries to meet: two wide ones, and many of one second."""
    return [message("EVENT", Key(f"stored {number}").sign(
        0, [[LETTERS[tag % 8], str(tag // 8)] for tag in range(1900 if number < 2 else 40)], at=1))
        for number in range(1500)]


def cook(recipe: dict, serial: int) -> bytes:
    dice = random.Random(serial)

    def value(index: int) -> str:
        return str(index) if recipe["known"] else dice.randbytes(3).hex()

    if recipe["verb"] == "EVENT":
        tags = [["e", dice.randbytes(32).hex(), "", "attests"]] * (recipe["kind"] == 3410) + [
            [LETTERS[tag % 8], value(tag // 8)] for tag in range(recipe["tags"])]
        return message("EVENT", Key(str(dice.random())).sign(
            recipe["kind"], tags[:2000], "x" * recipe["content"]))
    wanted = {f"#{letter}": [value(index) for index in range(recipe["values"])]
              for letter in LETTERS[1:1 + recipe["lists"]]}
    if recipe["first"]:
        wanted[recipe["first"]] = [
            value(index) if recipe["first"] == "#t" else dice.randbytes(32).hex()
            for index in range(recipe["values"])]
    if recipe["limit"] is not None:
        wanted["limit"] = recipe["limit"]
    if recipe["verb"] == "NEG-OPEN":
        return message("NEG-OPEN", "a", wanted, "6100000200")
    return message(recipe["verb"], "a", *[wanted] * recipe["filters"])


def measure(bench: argparse.Namespace, rounds: int = 300) -> None:
    """Climbs from random recipes, on one daemon. The same seed makes the same choices."""
    dice = random.Random(bench.seed)
    with sankid() as daemon:
        peer = Peer(daemon.port)
        for piece in furnishing():
            peer.socket.sendall(piece)
            peer.read()

        def cost(recipe: dict, serial: int) -> tuple[float, float]:
            """Processor seconds for each byte, and in all."""
            piece = cook(recipe, serial)
            if len(piece) > MESSAGE_SIZE_MAX:
                return 0, 0
            before = processor_seconds(daemon)
            peer.socket.sendall(piece)
            while all(answer[0] == "EVENT" for answer in peer.read()):
                continue
            peer.ask("REQ", "a", {"ids": []})
            time.sleep(0.002)
            spent = processor_seconds(daemon) - before
            return spent / len(piece), spent

        best: dict[tuple[str, int], tuple[float, dict]] = {}
        for serial in range(bench.seed * rounds, (bench.seed + 1) * rounds):
            recipe = {name: dice.choice(choices) for name, choices in CHOICES.items()}
            if best and dice.random() < 0.7:
                parent = dice.choice(list(best.values()))[1]
                recipe = {**parent, **dict(dice.sample(list(recipe.items()), 2))}
            for aim, figure in enumerate(cost(recipe, serial)):
                if figure > best.get((recipe["verb"], aim), (0,))[0]:
                    best[recipe["verb"], aim] = figure, recipe
    for (verb, aim), (figure, recipe) in sorted(best.items()):
        row(f"the costliest {verb} {'in all' if aim else 'for each byte'}",
            f"{figure * 1e3:.1f} ms" if aim else f"{figure * 1e6:.1f} us")
    if bench.keep:
        lines = ",\n".join(json.dumps(recipe) for _, recipe in best.values())
        FOUND.write_text(f"[\n{lines}\n]\n")
