"""A priority queue of pairs for compiled code: a binary heap in which each pair knows its place."""

from typing import Any

from qlterm.learning.memory import Array, Index, Number, Sizes
from qlterm.marks import inlined, signed


def queue_memory(sizes: Sizes) -> dict[str, Array]:
    pairs = sizes.pairs
    return {
        "surprise": Array(Number(), (pairs,)),  # its size is a pair's priority
        "heap": Array(Index(pairs), (pairs + 1,)),  # from place 1 on; no pair outranks the one at half its place
        "place": Array(Index(pairs + 1), (pairs,)),  # 0 for a pair that is not queued
        "queued": Array(Index(pairs + 1)),
    }


@inlined
def priority(memory: Any, place: int) -> float:
    size: float = abs(memory.surprise[memory.heap[place]])
    return size


@inlined
def settle(memory: Any, pair: int, place: int) -> None:
    """Put a pair where it belongs, looking up and then down from a place that is free."""
    own, queued = abs(memory.surprise[pair]), signed(memory.queued[0])
    while place > 1 and priority(memory, place // 2) < own:
        _put(memory, memory.heap[place // 2], place)
        place //= 2
    while 2 * place <= queued:
        child = 2 * place + (2 * place < queued and priority(memory, 2 * place + 1) > priority(memory, 2 * place))
        if not priority(memory, child) > own:
            break
        _put(memory, memory.heap[child], place)
        place = child
    _put(memory, pair, place)


@inlined
def _put(memory: Any, pair: Any, place: int) -> None:
    memory.heap[place] = pair
    memory.place[pair] = place


@inlined
def set_surprise(memory: Any, pair: int, surprise: float, threshold: float) -> None:
    """It joins the queue if that is above the threshold."""
    memory.surprise[pair] = surprise
    place = signed(memory.place[pair])
    if not place and abs(surprise) > threshold and memory.queued[0] < len(memory.place):
        memory.queued[0] += 1
        place = signed(memory.queued[0])
    if place:
        settle(memory, pair, place)


@inlined
def take_first(memory: Any) -> int:
    """Of a queue that is not empty."""
    first, last = signed(memory.heap[1]), signed(memory.heap[memory.queued[0]])
    memory.queued[0] -= 1
    settle(memory, last, 1)
    memory.place[first] = 0
    return first
