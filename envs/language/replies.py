"""Finds the move that a reply chooses: what a person typed, or a language model's whole answer.

A refusal costs less than a wrong move, so nothing is guessed from prose.
"""

import re
from collections.abc import Callable

from cardnight.envs.language.parser import Choices, Typed, plain_words
from cardnight.errors import InputError

MAX_REPLY = 20_000  # Characters, not counting thinking.

_TAG = "(?:seed:)?(?:think|thinking|thought|reasoning|scratchpad)"
# The last of each is gpt-oss's, whose channels' names are left if its special tokens are skipped.
_OPENS = (
    rf"[<\[◁]{_TAG}[>\]▷]|<\|begin_of_thought\|>|<\|channel\|>analysis|\Aanalysis(?-i:(?=[A-Z]))"
)
_CLOSES = rf"[<\[◁]/{_TAG}[>\]▷]|<\|end_of_thought\|>|(?:<\|channel\|>|assistant)final"
# A limit on the reply's length may have left a thought open, and the prompt may have opened one.
_THOUGHT = re.compile(rf"(?is)(?:{_OPENS}).*?(?:{_CLOSES}|\Z)")
_UNOPENED_THOUGHT = re.compile(rf"(?is)\A.*(?:{_CLOSES})")
_MARKUP = re.compile(
    r"(?:<[|｜][^<>]*[|｜]>|<\w+_of_turn>)(?:assistant|model)?|</?s>|<[be]os>|<pad>|\[/?inst\]"  # noqa: RUF001
    r"|```\w*|\\(?:text|math)\w*"
)

_FIELD = re.compile(r"""["'](?:answer|move|action|choice|card|play)["'] *: *("[^"]*"|[^,}\n]*)""")
_BRACED = r"(?:[^{}]|\{[^{}]*\})*"
# A label takes no more text than itself, so that a later answer on its line is found too.
_EXPLICIT = re.compile(
    rf"\\boxed\{{(?P<boxed>{_BRACED})\}}"
    r"|<(?P<tag>answer|move|action)>(?P<tagged>[^<]*)</(?P=tag)>"
    rf"|\{{(?P<json>{_BRACED})\}}"
    r"|\b(?:alternative|other|second|previous|wrong|incorrect)[ -](?:best )?answer\b"
    r"|(?:(?:answer|(?:^[*#> ]*|[.!] |\b(?:my|final|chosen) )(?:move|action|choice|decision))"
    r"\** ?:|final answer is\b:?)[*\s]*(?=(?P<labelled>.*))",
    re.MULTILINE,
)
_LEAD_IN = re.compile(
    r"\A\W*(?:(?:so|ok|okay|then)\b\W*)?(?:(?:i|i'll|i will|i'm going to|let's|let me) "
    r"(?:play|pick|go with)|(?:the|my) (?:best )?(?:answer|move|choice) is)\b"
)
_REASON = re.compile(r"\b(?:because|since)\b|[.,!] +(?:that|this|it|which)\b")


def read(
    reply: str, choices: Choices, read_move: Callable[[str, Choices], Typed | None]
) -> Typed | None:
    """The move of the reply's last explicit answer or, with none, of one that is only a move."""
    said = _UNOPENED_THOUGHT.sub("", _THOUGHT.sub("\n", reply))
    if len(said) > MAX_REPLY:
        raise InputError(f"A move has at most {MAX_REPLY:,} characters.")
    answer = _last_answer(_MARKUP.sub(" ", said.lower().replace("\u2019", "'"))).strip()
    if "\n" in answer or "?" in answer:
        return None
    labels: dict[str, Typed] = {}
    for place, choice in enumerate(choices, 1):
        label = plain_words(choice["label"])
        labels |= dict.fromkeys((label, f"{place} {label}"), Typed(choice["move"]))

    def named_by(words: str) -> Typed | None:
        return labels.get(words) or read_move(words, choices)

    words = plain_words(_LEAD_IN.sub("", answer))
    if typed := named_by(words):
        return typed
    # A number and a name, as in "4 (KH)", must agree.
    number, _, name = words.partition(" ")
    typed = named_by(name) if number.isdigit() and name else None
    return typed if typed and typed == named_by(number) else None


def _last_answer(said: str) -> str:
    """The last answer that is boxed, tagged, a JSON field or labelled. If none is, all `said`."""
    for found in reversed([*_EXPLICIT.finditer(said)]):
        if fields := _FIELD.findall(found["json"] or ""):
            return " ".join(dict.fromkeys(field.strip("' ") for field in fields))
        if found.lastgroup in ("boxed", "tagged", "labelled"):
            return _REASON.split(found[found.lastgroup])[0]
    return said
