"""Other encoders against the pinned `tokenizers`: their time on FLORES, and the texts that they give other ids."""

import json
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support import GPT2, MBERT, SMOLLM2, XLMR, flores, hub_file, random_texts
from tok.sources.samples import awkward_texts

ENCODERS = ["tokenizers==1.0.1", "gigatoken==0.10.0", "fastokens==0.3.5", "tokie==0.1.4"]
TOKENIZERS = {"GPT-2": GPT2, "SmolLM2": SMOLLM2, "XLM-R": XLMR, "mBERT": MBERT}
_JOB = Path(__file__).with_name("encoder_job.py")
_PARTS = [*" \n\t\xa0\u3000\x85'a1!é", "  ", "\r\n", "'s", "'S", "'ll", "The", "234", "<s>", "[CLS]", "<|endoftext|>"]


def _awkward():
    """Spaces, contractions and special tokens in any order, long words, and every code point after a letter."""
    draw = random.Random(0)
    mixed = ["".join(draw.choices(_PARTS, k=draw.randrange(30))) for _ in range(3000)]
    long_words = [part * 5000 for part in ("a", " ", "1", "中", "नेपाल")]
    points = [f"a{chr(point)} " for point in range(0x110000) if not 0xD800 <= point < 0xE000]
    in_context = ["".join(points[start : start + 64]) for start in range(0, len(points), 64)]
    return [*awkward_texts(), *random_texts(2000), *mixed, *long_words, *in_context]


def _installed(requirement, folder):
    """The Python of a new environment that has it, or None."""
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    commands = ["venv", "--python", sys.executable, folder], ["pip", "install", "--python", python, requirement]
    done = (subprocess.run([sys.executable, "-m", "uv", "--quiet", *command]) for command in commands)
    return python if all(each.returncode == 0 for each in done) else None


def _run(python, requirement, tokenizer, texts):
    """None if the encoder refuses the tokenizer or a text."""
    done = subprocess.run([python, "-I", _JOB, requirement.partition("=")[0], tokenizer, texts], capture_output=True)
    return None if done.returncode else json.loads(done.stdout)


def _differing(found, expected):
    if found is None:
        return "an error"
    different = sum(ours != theirs for ours, theirs in zip(found["hashes"], expected["hashes"], strict=True))
    return f"{different:,} of {len(expected['hashes']):,}"


def _compared(pythons, tokenizer, plain, awkward):
    """The first of `pythons` is the baseline. Each round is a new process, so that no cache has seen the lines."""
    rounds = [{name: _run(python, name, tokenizer, plain) for name, python in pythons.items()} for _ in range(3)]
    baseline, *others = pythons
    expected = _run(pythons[baseline], baseline, tokenizer, awkward)
    for name in others:
        if not all(each[name] for each in rounds):
            yield f"{name}: refuses it"
            continue
        ratio = statistics.median(each[name]["seconds"] / each[baseline]["seconds"] for each in rounds)
        on_flores = _differing(rounds[0][name], rounds[0][baseline])
        on_awkward = _differing(_run(pythons[name], name, tokenizer, awkward), expected)
        yield f"{name}: {ratio:.2f}x; other ids for {on_flores} FLORES lines, and {on_awkward} awkward texts"


def report():
    """A line for each tokenizer and encoder. These have no target."""
    with tempfile.TemporaryDirectory() as folder:
        plain, awkward = Path(folder, "flores.json"), Path(folder, "awkward.json")
        plain.write_text(json.dumps(flores()))
        awkward.write_text(json.dumps(_awkward()))
        pythons = {"tokenizers": sys.executable}
        for place, requirement in enumerate(ENCODERS):
            if python := _installed(requirement, Path(folder, str(place))):
                pythons[requirement] = python
            else:
                yield f"{requirement} cannot be installed here"
        for name, source in TOKENIZERS.items():
            for line in _compared(pythons, hub_file(source, "tokenizer.json"), plain, awkward):
                yield f"{name}, {line}"
