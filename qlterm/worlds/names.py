"""The built-in worlds. This module is light enough for `--help`."""

DEFAULT = "frozenlake"

BUILT_IN = {
    "frozenlake": "Cross a 4x4 lake without falling into a hole.",
    "frozenlake-8x8": "A larger lake, where a random walk seldom finds the goal.",
    "cliff": "The shortest way runs along a cliff; a fall costs 100.",
    "taxi": "Fetch a passenger and drop them at their stop.",
    "blackjack": "Stick or hit against a dealer. No model, so scores are sampled.",
    "windy": "A crosswind pushes the agent up; every step costs 1.",
    "maze": "One reward behind three walls: a place for planning.",
    "four-by-three": "Russell and Norvig's world: slippery, with a prize beside a trap.",
    "casino": "Noisy slot machines that lose on average, yet lure Q-learning.",
}
