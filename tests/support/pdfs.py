"""Writes small PDFs in Helvetica. A page is its content stream."""


def text(x, y, words, size=10):
    escaped = words.replace("(", r"\(").replace(")", r"\)")
    return f"BT /F {size} Tf {x} {y} Td ({escaped}) Tj ET\n" if words else ""


def right(x, y, words):
    return text(x - _width(words), y, words)


def centred(x, y, words):
    return text(x - _width(words) / 2, y, words)


def line(x, y, other_x, other_y):
    return f"{x} {y} m {other_x} {other_y} l S\n"


def _width(words):
    return sum(3 if character in " ,.()iltrf" else 5.56 for character in words)


def write_pdf(path, pages, glyphs=None, *, entries="", catalog="", extra=()):
    """`glyphs` gives the text that each written character stands for.

    `entries` go into each page's dictionary. `extra` objects follow the pages: after one page, from number 7.
    """
    pairs = [
        f"<{ord(code):02x}> <{meant.encode('utf-16-be').hex()}>" for code, meant in (glyphs or {}).items()
    ]
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        f"<</Type/Font/Subtype/Type1/BaseFont/Helvetica{'/ToUnicode 4 0 R' if glyphs else ''}>>",
        _stream(f"begincmap {len(pairs)} beginbfchar {' '.join(pairs)} endbfchar endcmap"),
    ]
    for page in pages:
        resources = f"/MediaBox[0 0 612 792]{entries}"
        resources += "/Resources<</Font<</F 3 0 R>>>>" * ("/Resources" not in entries)
        objects += [f"<</Type/Page/Parent 2 0 R{resources}/Contents {len(objects) + 2} 0 R>>", _stream(page)]
    objects += extra
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    path.write_bytes(f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode("latin-1"))
    return path


def _stream(content):
    return f"<</Length {len(content)}>>\nstream\n{content}\nendstream"


def text_under(page, boxes):
    """What PDFium reads inside boxes, given as shares of an upright page, less their edges."""
    (x, y, right, top), characters = page.get_cropbox(), page.get_textpage()
    width, height = right - x, top - y

    def read(box):
        middle, reach = top - height * (box[1] + box[3]) / 2, height * (box[3] - box[1]) / 4
        return characters.get_text_bounded(
            x + width * box[0] + 0.7, middle - reach, x + width * box[2] - 0.7, middle + reach
        )

    return " ".join(map(read, boxes)).strip()
