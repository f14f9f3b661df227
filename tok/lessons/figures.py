"""The live figure of each lesson."""

import unicodedata
from collections.abc import Collection

import regex

from tok.core.text.clusters import CLUSTER
from tok.core.text.wording import count
from tok.explain.lattice import Lattice
from tok.explain.scenes import scenes
from tok.explain.trace import in_merge_order, merge_trace
from tok.lessons.lesson import Tree
from tok.lessons.tokenizers import built_in, english, nepali, with_mask
from tok.render.common.growth import curve_chart
from tok.render.common.markup import COLOURS, Html, chip, facts, id_text, inline, join, label_html, number, table, tag
from tok.render.common.running import text_html
from tok.render.merges.scene_story import edge_html
from tok.render.merges.scene_svg import score_text
from tok.render.special.tables import FLAG_MEANINGS
from tok.tokenizer import Tokenizer

Switches = Collection[str]
_MOST_ROWS = 8


def chips(tokenizer: Tokenizer, text: str) -> Html:
    encoding = tokenizer.encode(text)
    tokens = (
        chip(n, tokenizer.bytes_at(encoding, at), classes=f"c{at % COLOURS} {'' if n is None else tokenizer.kind(n)}")
        for at, n in enumerate(encoding.ids)
    )
    return tag("span", *tokens, class_="chips")


def cut(name: str, tokenizer: Tokenizer, text: str) -> tuple[Html, Html]:
    return join([name, tag("b", count(len(tokenizer.encode(text)), "token"))]), chips(tokenizer, text)


def _byte(byte: int) -> Html:
    """Its leading bits, up to the first 0, say what kind of byte it is. The rest are the code point's."""
    bits = f"{byte:08b}"
    marker = bits.index("0") + 1
    return tag(
        "div",
        tag("b", f"{byte:02X}"),
        tag("small", tag("span", bits[:marker], class_="quiet"), tag("u", bits[marker:])),
    )


def _code_point(character: str, place: int) -> Html:
    return tag(
        "div",
        tag(
            "div",
            label_html(character.encode()),
            " ",
            tag("code", f"U+{ord(character):04X}"),
            title=unicodedata.name(character, ""),
        ),
        tag("div", *map(_byte, character.encode()), class_="bytes"),
        class_=f"code-point c{place % COLOURS}",
    )


def layers(text: str, _: Switches = ()) -> Html:
    clusters = CLUSTER.findall(text)
    cards = (
        tag(
            "div",
            tag("div", label_html(cluster.encode()), class_="seen"),
            tag("div", *(_code_point(c, n) for c in cluster), class_="bytes"),
            class_="cluster",
        )
        for n, cluster in enumerate(clusters)
    )
    sizes = [
        count(len(clusters), "character") + " to the eye",
        count(len(text), "code point"),
        count(len(text.encode()), "byte"),
    ]
    key = (
        " Bytes are written in base 16, and the underlined bits spell the code point. Programs, and tok's other pages, "
        "count each code point as a character."
    )
    tally = tag(
        "p",
        tag("b", " · ".join(sizes)),
        tag("span", key, class_="quiet"),
    )
    return join([tag("div", *cards, class_="clusters"), tally])


def tree(text: str, _: Switches = ()) -> Tree:
    is_nepali = regex.search(r"\p{Devanagari}", text)
    return tree_under(built_in("supernova-nepali", mode="bpe") if is_nepali else english(), text)


def tree_under(tokenizer: Tokenizer, text: str) -> Tree:
    return Tree(in_merge_order(tokenizer), merge_trace(tokenizer, text))


def two_answers(text: str, _: Switches = ()) -> Html:
    merged, longest = (built_in("supernova-nepali", mode=mode) for mode in ("bpe", "longest-match"))
    same = merged.encode(text).ids == longest.encode(text).ids
    rows = facts([cut("Merge order", merged, text), cut("Longest match", longest, text)])
    return join(
        [
            rows,
            tag(
                "p",
                "Here the two agree." if same else "The same vocabulary, and different ids.",
                tag("span", " Small numbers are ids, and E0 A4 are loose bytes.", class_="quiet"),
            ),
        ]
    )


def _merge_scores(text: str) -> Html:
    skyer = built_in("skyer-vocab")
    steps = merge_trace(skyer, text).steps[:_MOST_ROWS]
    rows = [
        [join([inline(s.left.bytes), " + ", inline(s.right.bytes)]), number(skyer.token(s.result.id).score)]
        for s in steps
        if s.result.id is not None
    ]
    return table(["Merge", "Score"], rows, numeric=(1,)) if rows else tag("p", "It has no merge for this text.")


def _path_scores(text: str) -> Html:
    lattice = next((scene for scene in scenes(built_in("demo-unigram"), text) if isinstance(scene, Lattice)), None)
    rows = [
        [
            tag(
                "span",
                *(tag("span", edge_html(e), tag("small", score_text(e.score)), class_="stack") for e in path.edges),
                class_="chips",
            ),
            tag("b", score_text(path.total)),
        ]
        for path in ([lattice.taken, *lattice.runners_up[:2]] if lattice else [])
    ]
    return table(["A way to cut the first word", "Sum"], rows, numeric=(1,))


def scores(text: str, _: Switches = ()) -> Html:
    bpe = tag("section", tag("h4", "BPE: the highest score merges first"), _merge_scores(text))
    return tag(
        "div", bpe, tag("section", tag("h4", "Unigram: the highest sum wins"), _path_scores(text)), class_="pair"
    )


def flags(text: str, switches: Switches) -> Html:
    tokenizer = with_mask(switches)
    decoded = tokenizer.decode(tokenizer.encode(text).ids, skip_special=True)
    on = " ".join(f"{flag}: {FLAG_MEANINGS[flag].lower()}." for flag in FLAG_MEANINGS if flag in switches)
    rows = [cut("It is cut into", tokenizer, text), ("Decoded, skipping specials", label_html(decoded.encode()))]
    return join([facts(rows), tag("p", on or "No flag is on.", class_="quiet")])


def two_patterns(text: str, _: Switches = ()) -> Html:
    trained = {"Cut at vowel signs": nepali("gpt2"), "Words kept whole": nepali("gpt2-marks")}
    curves = [(name, [(n, s.tokens) for n, s in enumerate(one.standings)]) for name, one in trained.items()]
    merges = max(len(one.standings) for one in trained.values()) - 1
    ends = " and ".join(f"{curve[-1][1]:,}" for _, curve in curves)
    return join(
        [
            facts(cut(name, one.tokenizer, text) for name, one in trained.items()),
            tag("h4", f"Training brings the Nepali text down to {ends} tokens"),
            curve_chart(curves, merges),
        ]
    )


def unseen(text: str, _: Switches = ()) -> Html:
    return unseen_by(english(), text)


def unseen_by(tokenizer: Tokenizer, text: str) -> Html:
    rows = [
        [
            label_html(line.encode()),
            chips(tokenizer, line),
            tag("code", text_html(" ".join(map(id_text, tokenizer.encode(line).ids))), class_="seen-ids"),
        ]
        for line in [line for line in text.split("\n") if line][:_MOST_ROWS]
    ]
    return table(["You see", "Its tokens", "The model sees only"], rows)
