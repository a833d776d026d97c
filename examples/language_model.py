"""Any function from a prompt to a reply can play. With a model from Hugging Face:

pip install transformers
cardnight-evaluate language_model:hugging_face:HuggingFaceTB/SmolLM2-135M-Instruct \\
    --vs random --games 20 --illegal forfeit --workers 1
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from cardnight.envs.crazy_eights_v0 import parse_move, text


class Reader:
    history = 12  # The prompt then includes the last 12 events.
    slow = True

    def __init__(self, reply_to: Callable[[str], str]) -> None:
        self.reply_to = reply_to

    def act(self, observation: dict[str, Any]) -> int | str:
        prompt = text(observation)
        try:
            return parse_move(self.reply_to(prompt), observation)
        except ValueError as refusal:
            # An agent may answer in words. If these are refused too, it has made a wrong move.
            return self.reply_to(f"{prompt}\n\nYour last reply was refused: {refusal} Try again.")


@cache  # A factory is called again for each block of games.
def hugging_face(model: str) -> Reader:
    generate = import_module("transformers").pipeline("text-generation", model, dtype="float32")

    def reply_to(prompt: str) -> str:
        chat = generate([{"role": "user", "content": prompt}], max_new_tokens=32, do_sample=False)
        return str(chat[0]["generated_text"][-1]["content"])

    return Reader(reply_to)
