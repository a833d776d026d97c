"""A user's own agents, which the stored pickles name. Do not move or rename them."""

from cardnight.agents import Agent, load_agent
from cardnight.envs import crazy_eights_v0


class Last:
    def act(self, observation):
        return observation["action_mask"].nonzero()[0][-1]


class Counting:
    """Takes the legal moves in turn."""

    moves = 0

    def new_game(self):
        return Counting()

    def act(self, observation):
        legal, self.moves = observation["action_mask"].nonzero()[0], self.moves + 1
        return legal[self.moves % len(legal)]


class Subclass(Agent):
    def choose(self, observations, masks):
        return masks.argmax(axis=1)


def with_a_habit(env, habit):
    """`champion`, except that it names its shortest "suit", or plays a "wild" card when it can."""
    champion = load_agent("champion", env)

    def act(observation):
        seen = crazy_eights_v0.as_data(observation)
        if habit == "suit" and "clubs" in seen["legal"]:
            held = [card[1].lower() for card in seen["hand"]]
            return min(seen["legal"], key=lambda suit: held.count(suit[0]))
        wild = [move for move in seen["legal"] if move[0] == seen["wild"] and habit == "wild"]
        return wild[0] if wild else champion.act(observation)

    return act
