"""Finds the move that a reply chooses: what a person typed, or a language model's whole answer.

A refusal costs less than a wrong move, so wherever a reply leaves doubt, it is refused.
"""

import re
from collections.abc import Callable

from cardnight.envs.language.parser import Choices, Typed, plain_words
from cardnight.envs.language.vocabulary import listed
from cardnight.errors import InputError

Namer = Callable[[str], Typed | None]  # Takes plain words. Gives the move that they are a name of.

MAX_REPLY = 20_000  # Characters, not counting thinking.
_SHORTEST_SENTENCE, _LONGEST_NAME = 3, 4  # In words.

_TAG = "(?:think|thinking|thought|reasoning)>"
# A limit on the reply's length may have left the tag open, and the prompt may have opened it.
_THOUGHT = re.compile(rf"(?s)<{_TAG}.*?(?:</{_TAG}|\Z)")
_UNOPENED_THOUGHT = re.compile(rf"(?s)\A.*</{_TAG}")

_MARKS = (
    re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}"),
    re.compile(r"(?s)<(?:answer|move)>((?:(?!<(?:answer|move)>).)*?)</(?:answer|move)>"),
)
_FIELD = re.compile(r"""["'](?:answer|move|action|choice|card|play)["'] *: *("[^"]*"|[^,}\n]*)""")
_LABELLED = re.compile(
    r"(?m)(?:^[*#> ]*|[.!] |\b(?:my|final|chosen) )(?:answer|move|action|choice|decision)\**:(.*)"
)
_LATEX = re.compile(r"\\(?:text|math)\w*")
_LIST_ITEM = re.compile(r"(?m)^ *(?:\d+[.)]|[-*•]) +\S.*")
_STATED = re.compile(
    r"(?:^\W{0,4}|, )(?:(?:so|therefore|thus|ok|okay|instead),? )?"
    r"(?:(?:i|i'll|i will|i'm going to|let's|let me) (?:play|choose|pick|go with)"
    r"|(?:the|my) (?:final |best )?(?:answer|move|choice) is)\b(.*)"
)
_SENTENCE_END = re.compile(r"(?<=[.!?;])(?<!\d\.)\s+|(?<=\d\.)\s+(?=that|this|it|i\b)")
_REASON = re.compile(
    r"\b(?:because|since|so|and|while|which)\b(?: (?:it|that|this)\b)?"
    r"|\bto (?=keep|save|avoid)|(?=\b(?:keeping|saving|avoiding)\b)"
)
_AGAINST = re.compile(
    r"n't|\b(?:not|never|cannot|avoid\w*|keep\w*|kept|sav(?:e|es|ed|ing)|hold\w*|\w*reserv\w+"
    r"|wait|later|next (?:turn|time|move)|instead of|rather than|except|other than|anything but"
    r"|without|bad|poor|wors[et]|wrong|mistake|wast\w+|risky|unwise|too|illegal|alternativ\w+)\b"
)
_SOME_OTHER_TIME = re.compile(r"\b(?:if|unless|when|once|then|otherwise)\b|^(?:next|later|after)")
_SECOND_THOUGHT = re.compile(r"\b(?:actually|however|but|no|wait|instead|on second)\b")
_PRONOUN = re.compile(r"\b(?:it|that|this)\b")
_BY_CHANCE = re.compile(r"-?\d+|\w|a[dhs]|no|last")  # In a sentence, these may be ordinary words.


def read(
    reply: str, choices: Choices, read_move: Callable[[str, Choices], Typed | None]
) -> Typed | None:
    """The reply's explicit answer or, failing that, the only move that it mentions."""
    labels: dict[str, Typed] = {}
    for number, choice in enumerate(choices, 1):
        label = plain_words(choice["label"])
        labels |= dict.fromkeys((label, f"{number} {label}"), Typed(choice["move"]))

    def named_by(words: str) -> Typed | None:
        return labels.get(words) or read_move(words, choices)

    said = _UNOPENED_THOUGHT.sub("", _THOUGHT.sub("\n", reply.lower())).strip()
    if len(said) > MAX_REPLY:
        raise InputError(f"A move has at most {MAX_REPLY:,} characters.")
    # A line that ends in a colon only introduces the next.
    said = re.sub(r"(:\**)\s*\n", r"\1 ", said.replace("\u2019", "'"))
    said = _marked_answer(said).strip()
    if "\n" not in said and (typed := named_by(plain_words(said))):
        return typed
    return _plain_answer(said, named_by) or _lone_mention(said, named_by)


def _marked_answer(said: str) -> str:
    """The last answer that is boxed, tagged, a JSON field or labelled. If none is, all `said`."""
    for mark in _MARKS:
        if found := mark.findall(said):
            return _LATEX.sub("", found[-1])
    if fields := _FIELD.findall(said):
        return " ".join(dict.fromkeys(field.strip("' ") for field in fields))
    return str([said, *_LABELLED.findall(said)][-1])


def _plain_answer(said: str, named_by: Namer) -> Typed | None:
    """The last line or sentence that is only a move, or that says "I play" and a move."""
    if len(_LIST_ITEM.findall(said)) > 1:  # A list of the options chooses none of them.
        said = _LIST_ITEM.sub("", said)
    lines, after = said.strip().splitlines(), ""
    for line in reversed(lines):
        for sentence in reversed(_SENTENCE_END.split(line)):
            if typed := _answer_in(sentence, sentence == line, not after, named_by):
                changed = _SECOND_THOUGHT.search(after) and _favoured(after, named_by)
                return None if changed else typed
            after = f"{sentence}\n{after}"
    return None


def _answer_in(sentence: str, is_a_line: bool, is_last: bool, named_by: Namer) -> Typed | None:
    if "?" in sentence:
        return None
    words = plain_words(sentence)
    if (is_a_line or not _BY_CHANCE.fullmatch(words)) and (typed := named_by(words)):
        return typed
    if stated := _STATED.search(sentence):
        is_about_now = not _SOME_OTHER_TIME.search(sentence[: stated.start()])
        return named_by(plain_words(_REASON.split(stated[1])[0])) if is_about_now else None
    label, _, answer = sentence.rpartition(":")
    if label and is_last and not _AGAINST.search(label) and not plain_words(answer).isdigit():
        return named_by(plain_words(answer))
    return None


def _lone_mention(said: str, named_by: Namer) -> Typed | None:
    if len(said.split()) < _SHORTEST_SENTENCE and not said.startswith("{"):
        return None
    mentioned = _mentions(said, named_by)
    if len(mentioned) > 1:
        raise InputError(f"That could mean {listed([*mentioned][:4], 'or')}. Name one move.")
    return next(iter(_favoured(said, named_by).values()), None)


def _favoured(said: str, named_by: Namer) -> dict[str, Typed]:
    """The moves mentioned, less those spoken against by name or as "it"."""
    found: dict[str, Typed] = {}
    opposed: set[str] = set()
    latest: dict[str, Typed] = {}
    for sentence in _SENTENCE_END.split(said.replace("\n", "; ")):
        for clause in _REASON.split(sentence):
            here = _mentions(clause, named_by)
            found, latest = found | here, here or latest
            if (here or _PRONOUN.search(clause)) and (_AGAINST.search(clause) or "?" in clause):
                opposed |= latest.keys()
    return {move: typed for move, typed in found.items() if move not in opposed}


def _mentions(said: str, named_by: Namer) -> dict[str, Typed]:
    words, found, start = plain_words(said).split(), {}, 0
    while start < len(words):
        for end in range(min(start + _LONGEST_NAME, len(words)), start, -1):
            text = " ".join(words[start:end])
            if not _BY_CHANCE.fullmatch(text) and (typed := named_by(text)):
                found[typed.move] = typed
                break
        start = end
    return found
