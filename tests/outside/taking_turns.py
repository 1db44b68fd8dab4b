"""A way of acting from outside the package, with a memory and a setting of its own."""

from qlterm.learning.exploration import EXPLORERS, Explorer
from qlterm.learning.memory import Array, Count
from qlterm.learning.rules import best_action
from qlterm.learning.settings import Setting
from qlterm.marks import inlined, signed


class TakingTurns(Explorer):
    title = "Taking turns"
    explored = "Took its turn"
    in_place_of_epsilon = "no ε: each move gets a turn"
    settings = {"rounds": Setting("Rounds", "Of all moves in a state, before it is greedy.", int, 1, 10**6, default=50)}

    def memory(self, sizes):
        return {"turns": Array(Count(), (sizes.states,))}

    @staticmethod
    @inlined
    def choose(agent, state, epsilon, draw):
        turn, actions = agent.memory.turns[state], agent.q.shape[1]
        agent.memory.turns[state] += 1
        if turn < agent.knobs.rounds * actions:
            return turn % actions, True
        return signed(best_action(agent, agent.q, state, draw)), False

    @staticmethod
    @inlined
    def chance(agent, state, action, epsilon):
        turn, actions = agent.memory.turns[state], agent.q.shape[1]
        due = turn % actions if turn < agent.knobs.rounds * actions else agent.q[state].argmax()
        return 1.0 if action == due else 0.0


EXPLORERS["turns"] = TakingTurns()
