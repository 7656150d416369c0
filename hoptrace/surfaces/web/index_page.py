"""The page's HTML. Each view is a folder, with its markup, styles and scripts."""

from pathlib import Path
from string import Template

PAGE = Path(__file__).with_name("page")
VIEWS = ("ask", "explore", "documents", "status")
_TAGS = {".css": '<link rel="stylesheet" href="page/{}">', ".js": '<script defer src="page/{}"></script>'}


def index_html() -> str:
    files = [file for view in VIEWS for file in sorted((PAGE / view).iterdir()) if file.suffix in _TAGS]
    return Template((PAGE / "index.html").read_text(encoding="utf-8")).substitute(
        files="\n".join(_TAGS[file.suffix].format(file.relative_to(PAGE).as_posix()) for file in files),
        views="".join((PAGE / view / "view.html").read_text(encoding="utf-8") for view in VIEWS),
    )
