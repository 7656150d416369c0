"""WebVTT and SubRip: a paragraph for each turn of a speaker, with the time at which it starts."""

import html
import io
import re
from collections.abc import Iterator
from pathlib import Path

from webvtt import Caption, WebVTT

from hoptrace.domain.documents import Document
from hoptrace.ingest.marks import comment
from hoptrace.ingest.outline import Outline
from hoptrace.ingest.text_file import one_line, read_text

VOICE = re.compile(r"(?=<v[ .])")
# Where no tag names the speaker, the text opens with a name, a dash or arrows.
NEW_SPEAKER = re.compile(r"[-–]|>>|[^.!?:]{1,40}: ")
SENTENCE_ENDS = tuple(".!?。！？")
LONG_TURN = 500  # after this many characters, the next cue gives its time and speaker again


def read(path: Path) -> Iterator[Document]:
    text, outline = "\n".join(map(str.rstrip, read_text(path).lstrip().split("\n"))), Outline(path)
    if not text:
        yield outline.document()
        return
    cues = WebVTT.from_buffer(io.StringIO(text), format=path.suffix.lower()[1:])
    if len(re.findall(r"-->.*\n[ \t]*\S", text)) > len(cues.captions):
        outline.left_out.add("cues whose times cannot be read")
    outline.paragraphs(map(comment, cues.header_comments))
    turn, speaker = "", None
    for cue in cues.captions:
        for voice, words in _speech(cue):
            is_over = len(turn) > (LONG_TURN if turn.endswith(SENTENCE_ENDS) else 2 * LONG_TURN)
            if turn and voice == speaker and not is_over and (voice or not NEW_SPEAKER.match(words)):
                turn += f" {words}"
                continue
            outline.paragraph(turn)
            turn, speaker = f"[{cue.start.partition('.')[0]}] {f'{voice}: ' if voice else ''}{words}", voice
        if cue.comments:
            outline.paragraphs([turn, *map(comment, cue.comments)])
            turn = ""
    outline.paragraphs([turn, *map(comment, cues.footer_comments)])
    yield outline.document()


def _speech(cue: Caption) -> Iterator[tuple[str, str]]:
    for part in VOICE.split(cue.raw_text):
        own = Caption(text=part.split("\n"))
        if words := one_line(html.unescape(own.text)):
            yield html.unescape(own.voice or ""), words
