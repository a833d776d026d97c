"""A user's own agents, which the stored pickles name. Do not move or rename them."""

from cardnight.agents import Agent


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
