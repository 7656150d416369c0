"""The page's HTML. Each view is a folder, with its markup, styles and scripts."""

from pathlib import Path
from string import Template

PAGE = Path(__file__).with_name("page")
VIEWS = ("ask", "review", "explore", "documents", "status")


def index_html() -> str:
    styles = (
        file.relative_to(PAGE).as_posix() for view in VIEWS for file in sorted((PAGE / view).glob("*.css"))
    )
    return Template((PAGE / "index.html").read_text(encoding="utf-8")).substitute(
        styles="\n".join(f'<link rel="stylesheet" href="page/{style}">' for style in styles),
        views="".join((PAGE / view / "view.html").read_text(encoding="utf-8") for view in VIEWS),
    )
