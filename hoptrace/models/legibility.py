"""How well a model can read a text, judged by what its tokenizer makes of it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tokenizers import Tokenizer

SAMPLE = 400  # characters


def legibility(tokenizer: "Tokenizer", text: str) -> float:
    """The share of the letters that lie in known pieces of several letters, scaled so that half is enough.

    A tokenizer that was not trained on a script spells it out, or does not know it. One that was still
    leaves up to half of Chinese as single characters, which are words there.
    """
    text = text[:SAMPLE]
    encoded = tokenizer.encode(text, add_special_tokens=False)
    read = 0
    for token, (start, end) in zip(encoded.tokens, encoded.offsets, strict=True):
        if (letters := sum(map(str.isalpha, text[start:end]))) > 1 and token not in ("[UNK]", "<unk>"):
            read += letters
    letters = sum(map(str.isalpha, text))
    return min(1.0, 2 * read / letters) if letters else 1.0
