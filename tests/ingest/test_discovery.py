import pytest

from hoptrace.domain.errors import InputError
from hoptrace.ingest.discovery import find_files


def test_only_the_users_own_files_are_found_once_each(tmp_path):
    wanted = ["docs/a.txt", "docs/photo.png", "docs/sub/É b.MD"]
    skipped = [
        "docs/.git/x",
        "docs/.env",
        "docs/~$a.docx",
        "docs/kb/x",
        "docs/old/ledger.sqlite",
        "outside.txt",
    ]
    for name in wanted + skipped:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("text")
    (tmp_path / "docs/sub/up").symlink_to(tmp_path)
    (tmp_path / "docs/self").symlink_to(tmp_path / "docs/self")
    (tmp_path / "docs/alias.txt").symlink_to(tmp_path / "docs/a.txt")

    found = find_files(["docs", "docs/sub/../a.txt"], skip=tmp_path / "docs/kb")

    assert found == [tmp_path / name for name in wanted]


@pytest.mark.parametrize(("path", "message"), [("nowhere", "No such file.*nowhere"), (".", "No files found")])
def test_nothing_to_read_is_an_error(tmp_path, path, message):
    with pytest.raises(InputError, match=message):
        find_files([path], skip=tmp_path / "kb")
