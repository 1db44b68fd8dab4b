"""Does naming a world suffice? Twenty seeds each, with no other option."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from pathlib import Path

import qlterm
from qlterm.worlds.catalog import open_world
from tests.benchmarks.common import corridor, heading, row
from tests.reference import BARS, blackjack_return

FRESH = 1000  # the defaults were tuned on lakes with seeds below this


def winnable(size, many):
    """Slippery lakes on which an optimal policy wins at least one time in five."""
    lakes = (open_world(f"random:{size}:{seed}", slippery=True) for seed in count(FRESH))
    return islice((lake for lake in lakes if qlterm.train(lake, steps=0).exact.optimal_success >= 0.2), many)


def report(world, target, score, passes):
    with ThreadPoolExecutor(2) as pool:
        policies = list(pool.map(lambda seed: qlterm.train(world, seed=seed), range(20)))
    scores = [score(policy) for policy in policies]
    slowest = max(policy.seconds for policy in policies)
    row(world.title, target, f"{sum(map(passes, scores))} of 20", f"{min(scores):.4f}", f"{slowest:.2f} s")


def main(folder: Path):
    heading("World", "Target", "Seeds that reach it", "Worst seed", "Slowest")
    for name, options, bar in BARS:
        report(open_world(name, **options), f"return {bar}", lambda p: p.exact.expected_return, lambda s, b=bar: s >= b)
    report(open_world("blackjack"), "return -0.045", lambda p: blackjack_return(p.q), lambda s: s >= -0.045)
    for name, bar in (("mountain-car", -105), ("cart-pole", 490)):
        report(open_world(name), f"return {bar}", lambda p: qlterm.evaluate(p).mean_reward, lambda s, b=bar: s >= b)
    for side in (21, 63):
        (folder / f"corridor-{side}").write_text(corridor(side))
    firm = [
        f"random:24:{FRESH}",
        f"random:64:{FRESH}",
        f"random:64:{FRESH + 1}",
        folder / "corridor-21",
        folder / "corridor-63",
    ]
    lakes = [(lake, 0.99) for lake in (*map(open_world, firm), *winnable(8, 2), *winnable(12, 2), *winnable(16, 3))]
    for lake, share in [*lakes, *((lake, 0.95) for lake in winnable(32, 1))]:
        report(lake, f"{share} of optimal", lambda p: p.exact.value / p.exact.optimal_value, lambda s, b=share: s >= b)
