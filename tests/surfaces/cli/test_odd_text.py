"""No text drives the terminal, and no argument gives a traceback."""

import json

import pytest

from hoptrace.surfaces.cli import main

NOT_UTF8 = b"caf\xe9".decode(errors="surrogateescape")


def test_json_output_escapes_what_could_drive_a_terminal(capsys, example_folder, monkeypatch):
    monkeypatch.setenv("HOPTRACE_WORKSPACE", str(example_folder))
    odd = "é\x9b31m\u202eab\x7f\u2066"

    assert main(["cypher", "RETURN $odd AS odd", "--parameters", json.dumps({"odd": odd}), "--json"]) == 0

    printed = capsys.readouterr().out
    assert json.loads(printed) == [{"odd": odd}]
    assert "é" in printed and printed.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    "words",
    [
        ["ask", "Who?", "--thread"],
        ["ask", "Who?", "--model"],
        ["merges"],
        ["communities"],
        ["threads", "--delete"],
    ],
)
def test_an_argument_that_is_not_utf8_is_refused_in_one_line(words, capsys):
    assert main([*words, NOT_UTF8]) == 2

    (line,) = capsys.readouterr().err.splitlines()
    assert "is not valid text" in line
