"""The small inputs in tests/cli/cases. Each has a command, the right value, and the reference that gave it."""

import json

import pytest

from tests.support import CASES
from tok.cli.main import main

LISTED = json.loads((CASES / "cases.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", LISTED, ids=[case["name"] for case in LISTED])
def test_the_command_gives_what_the_reference_does(case, monkeypatch, capsys):
    monkeypatch.chdir(CASES / case["kind"])
    status = main(case["args"])
    out, err = capsys.readouterr()
    assert status != 2, err
    answer = json.loads(out)
    codes = [finding["code"] for finding in answer.get("findings", [])]
    match case["expect"]:
        case {"ids": ids}:
            assert answer["ids"] == ids
        case {"finding": code}:
            assert code in codes
        case {"no_finding": code}:
            assert code not in codes
        case expected:
            assert expected == {"stderr": True}
            assert err.count("\n") == 1
            assert "split pattern" in err
