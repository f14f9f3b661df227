import gzip
import io
import json
from collections import Counter
from itertools import accumulate, islice

import pytest
import regex
import tokenization_scorer

import tok
from tests.checks.planted import chars
from tests.formats.samples import FORMATS
from tests.support import GPT2, LLAMA2, MBERT, XLMR, data, flores, from_content, loaded, random_texts
from tok.analysis.text.corpus import measure
from tok.formats.corpus import Corpus
from tok.render.compare.tables import cost_map
from tok.sources.samples import parallel


def row(tokenizer, documents):
    return measure([tokenizer], "text", documents)[0]


def lines(name):
    return data(f"flores/{name}").read_text(encoding="utf-8").split("\n")[:-1]


@pytest.mark.parametrize("source", [GPT2, LLAMA2, "tokenizers/tiktoken-cl100k", "supernova-nepali"])
def test_figures_equal_those_worked_out_from_spans(source):
    tokenizer, documents = loaded(source), [*lines("npi_Deva.dev")[:300], *flores()[::100], "a<|endoftext|>b"]
    ids, in_character, in_cluster = [], 0, 0
    for document in documents:
        encoding = tokenizer.encode(document)
        characters = set(accumulate((len(c.encode()) for c in document), initial=0))
        clusters = set(accumulate((len(c.encode()) for c in regex.findall(r"\X", document)), initial=0))
        ids += encoding.ids
        in_character += sum(end not in characters for _, end in encoding.spans)
        in_cluster += sum(end not in clusters for _, end in encoding.spans)
    found, text = row(tokenizer, documents), "".join(documents)
    assert (found.tokens, found.bytes, found.characters) == (len(ids), len(text.encode()), len(text))
    assert found.tokens_per_word == len(ids) / len(" ".join(documents).split())
    assert (found.inside_character, found.inside_cluster) == (in_character / len(ids), in_cluster / len(ids))
    assert found.unused.tolist() == sorted(set(tokenizer.ids) - set(ids))
    assert found.vocabulary_used == len(set(ids)) / len(tokenizer)
    assert found.frequency_curve[0] == (1, Counter(ids).most_common(1)[0][1])
    reference = tokenization_scorer.score(" ".join(map(str, ids)), metric="renyi", power=2.5)
    assert found.renyi_efficiency == pytest.approx(reference)


def test_the_most_fragmented_words_hold_across_batches():
    gpt2, documents = loaded(GPT2), lines("eng_Latn.dev") * 3
    words = Counter(word for document in documents for word in regex.findall(r"(?<= )[A-Za-z]+\b", document))
    most = max(len(gpt2.encode(f" {word}")) for word in words)
    first = row(gpt2, documents).fragmented[0]
    assert (len(first.tokens), first.times) == (most, "\n".join(documents).count(first.word))


@pytest.mark.parametrize("name", FORMATS)
def test_a_batch_gives_the_ids_of_encode(name):
    tokenizer = from_content(*FORMATS[name])
    rest = iter(random_texts(300))
    for turn, size in enumerate([0, 1, 2, 3, 4] * 30):
        documents = list(islice(rest, size))
        expected = [tokenizer.encode(document).ids for document in documents]
        assert tokenizer.engine.batch_ids(documents, tokenizer.matches_special) == expected
        [counted] = measure([tokenizer], "text", documents, counts_only=turn >= 10)
        assert counted.tokens == sum(map(len, expected))


def test_a_tokenizer_never_wins_by_losing_the_text():
    tokenizers = [loaded(XLMR), loaded(MBERT), from_content(chars("a"), name="dropper")]
    rows = [one for name in ("English", "Amharic") for one in measure(tokenizers, name, parallel()[name])]
    assert [one.lossy for one in rows] == [False, False, True, False, True, True]
    assert (rows[5].tokens, rows[5].lost_rate, rows[5].unknown_rate) == (0, 1.0, None)
    assert rows[4].tokens < rows[3].tokens
    drawn = cost_map(rows, "English")
    assert regex.findall(r"(\d+) · ★", drawn) == [str(rows[0].tokens), str(rows[3].tokens)]


def test_the_sample_is_parallel():
    assert {"Nepali", "Hindi", "Chinese", "Amharic", "Arabic", "German", "Swedish", "English"} <= parallel().keys()
    assert len({len(sentences) for sentences in parallel().values()}) == 1


DOCUMENTS = ["नेपाल, “a”", ' two\u2028"b" ']
CSV = 'id,text\r\n1,"नेपाल, “a”"\r\n\r\n2," two\u2028""b"" "\r\n'
JSONL = "".join(json.dumps({"id": 1, "body": text, "url": ""}) + "\n\n" for text in DOCUMENTS)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "content", "column"),
    [
        ("a.txt", "\n".join(DOCUMENTS), None),
        ("a", "\r\n\r\n".join(DOCUMENTS) + "\r\n", None),
        ("a", "\r".join(DOCUMENTS) + "\r", None),
        ("a.csv.gz", CSV, None),
        ("-", CSV.replace("id,", "id;").replace("1,", "1;").replace("2,", "2;"), "text"),
        ("a.csv", CSV.replace("id,text", "ID , TEXT ").replace(',"', ', "') + "  \n", None),
        ("a.tsv", "\n".join(f"1\t{text}" for text in ["text", *DOCUMENTS]), None),
        ("a.jsonl", JSONL, "body"),
        ("-", "\n" + JSONL, "body"),
    ],
)
def test_each_layout_gives_the_same_documents(name, content, column, encoding, pack):
    assert list(Corpus(name, io.BytesIO(pack(content.encode(encoding))), None, column).documents()) == DOCUMENTS


@pytest.mark.parametrize(
    ("name", "content", "column", "cause"),
    [
        ("a.txt", b"a\nb\ncaf\xe9\n", None, "Line 3 is not valid UTF-8"),
        ("a.jsonl", b'{"text": "a"}\n\n{"text": \n', None, "Line 3 is not one JSON object"),
        ("a.jsonl", b'{"text": "a"}\n{"text": null}\n', None, "Line 2 has no text under “text”"),
        ("a.jsonl", b'{"text": "\\ud800"}\n', None, "Line 1 holds half"),
        ("a.csv", b'id,text\n1,"a\nb"\n2,b,c\n', None, "line 4 is broken: it has 3 fields"),
        ("a.csv", b'id,text\n1,"a\n2,b\n', None, "line 2 is broken"),
        ("a.csv", b"en,ne\na,b\n", None, "several columns. Choose one of “en” and “ne”"),
        ("a.csv", b"en,ne\na,b\n", "de", "no column called “de”"),
        ("a.gz", gzip.compress(b"line\n" * 9999)[:-20], None, "Get a whole copy"),
        ("a.jsonl", b'{"id": "a", "messages": []}\n', None, "several columns"),
        ("a.jsonl", b'{"id": "a", "text": null}\n', None, "Line 1 has no text"),
        ("a", b'[\n{"text": "a"}]', None, "one JSON array"),
        ("a.tar.gz", gzip.compress(bytes(257) + b"ustar"), None, "tar archive"),
        ("a.zip", b"PK\x03\x04", None, "Unpack it"),
    ],
)
def test_a_bad_line_is_reported_with_its_number(name, content, column, cause):
    with pytest.raises(tok.TokError, match=f"Cannot read {name}.*{cause}"):
        list(Corpus(name, io.BytesIO(content), None, column).documents())
