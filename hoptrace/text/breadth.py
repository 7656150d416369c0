"""Whether a question is about one thing, about the whole corpus, or about both."""

import re
from typing import Literal

from hoptrace.text.phrasing import wanted_by
from hoptrace.text.words import STOP_WORDS, words

_WHOLE = r"(?:this|these|it|they|here|the (?:corpus|collection|documents?|books?|files|data))\b"
_SURVEYS = re.compile(
    r"\b(?:main|key|major|central|common|recurring|overall|top) (?:\w+ )?"
    r"(?:themes?|topics?|ideas|subjects|points|characters)\b"
    r"|\b(?:themes|overview|summari[sz]e|(?:a|the) summary of|big picture|in general)\b"
    rf"|^what(?:'s| is| are)(?: all)? {_WHOLE}.{{0,30}}\babout\W*$"
    rf"|^what(?:'s| is) in {_WHOLE}|^what (?:topics|subjects)\b"
    r"|主题|概述|总结|主要内容|讲的?是?什么"
)
_SWEEPS = re.compile(
    r"\b(?:across|throughout|over|in|from|between|among) (?:all |each of )?(?:these|those|all|both|the) "
    r"(?:[\w-]+ ){0,2}(?:quarters|periods|years|reports|filings|documents|versions|\d+-[a-z]s)\b"
    r"|\b(?:across|throughout) (?:these|those)\b|\bover time\b"
    r"|\beach (?:\w+ )?(?:period|quarter|report|filing)\b|\b(?:over|throughout) the (?:\w+ )?period\b"
    r"|\b(?:quarter|year|month)[ -](?:over|to|by|on)[ -](?:quarter|year|month)\b"
    r"|\b(?:trends?|evolved|fluctuated)\b|^how ha(?:s|ve)\b.*\b(?:changed|varied|shifted)\b"
    r"|\b(?:previous|prior|earlier|past) (?:[\w-]+ )?(?:quarters|periods|years|reports|filings|ones)\b"
)
# Words that say "everything" without saying what.
_GENERAL = frozenset(
    words(
        """main key major central common recurring overall top theme themes topic topics
        ideas subjects points characters overview summarise summarize summary big picture
        general corpus collection document documents book books file files data text texts
        story novel novels knowledge base graph give tell please covered cover discussed
        everything whole across 主题 概述 总结 主要内容 讲的是什么 这些 本书 文档 有哪 一下"""
    )
)
_COMPARING = frozenset(
    words(
        """analyse analyze describe explain list relate relates correlate correlates relationship comparing
        section discussion separately change changed changes vary varied shifted evolved evolve
        fluctuated trend trends compare
        compared time filings reports quarters periods years versions previous prior earlier"""
    )
)


def breadth_of(question: str) -> Literal["local", "global", "hybrid"]:
    text = question.strip().lower()
    if _SURVEYS.search(text):
        return "global" if is_about_everything(question) else "hybrid"
    return (
        "hybrid"
        if compares_documents(question) and wanted_by(question) not in ("person", "date", "count")
        else "local"
    )


def is_about_everything(question: str) -> bool:
    return set(words(question)) <= _GENERAL | STOP_WORDS


def compares_documents(question: str) -> bool:
    """As in "How did costs change across these reports?". Capitalised words are left out: they may
    be a title."""
    return bool(_SWEEPS.search(re.sub(r"(?<=\s)[A-Z]\w*", "x", question).lower()))


def topic_of(question: str) -> str:
    """Without the words that only make it broad."""
    kept = (
        word for word in re.findall(r"[\w'’-]+", question) if not set(words(word)) <= _GENERAL | _COMPARING
    )
    return " ".join(kept) or question
