"""“Why is this not one token?”: the text to pick from, and the answer in words."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence

import regex

from tok.core.encoding import Span, character_starts
from tok.core.text.wording import count
from tok.core.token import TokenRef
from tok.explain.choices import longest_word
from tok.explain.reasons import Cause, Explainer, Reason
from tok.explain.viterbi import Path
from tok.render.common.markup import Html, chip, chips, facts, inline, join, number, tag
from tok.render.common.running import has_right_to_left, text_html
from tok.render.common.tokens import encoding_chips, token_chip
from tok.tokenizer import Tokenizer

# Marks and joiners stay with their word, and so does an apostrophe. Any other run of signs is a word of its own.
_WORD = regex.compile(r"\w+(?:['’]\w+)*|(?:(?![\w\s])\X)+")
_TITLES: dict[Cause, str] = {
    "is one token": "It is one token",
    "dropped": "It is dropped",
    "added token": "An added token matched",
    "added token unmatched": "Its added token was not matched",
    "normalizer": "The normalizer changed it",
    "pre-tokenizer": "The pre-tokenizer split it here",
    "no such token": "No such token exists",
    "unknown": "It is unknown",
    "inside a longer token": "It is part of a longer token",
    "earlier merge": "An earlier merge took one of its parts",
    "no merge": "No merges lead to it",
    "longer match": "An earlier, longer match took its start",
    "higher score": "Another path scores higher",
    "tie": "Another path ties with it",
}


def word_spans(text: str) -> list[Span]:
    starts = character_starts(text.encode()).tolist()
    return [(starts[match.start()], starts[match.end()]) for match in _WORD.finditer(text)]


def _groups(spans: Sequence[Span], words: Sequence[Span]) -> Iterator[tuple[list[Span], range]]:
    """Words, each with the tokens under it. Words that share a token stay together, and spaces go with the next."""
    first = at = 0
    held: list[Span] = []
    for word in words:
        if held and spans[at - 1][1] <= word[0] and at > first:
            yield held, range(first, at)
            held, first = [], at
        held.append(word)
        while at < len(spans) and spans[at][0] < word[1]:
            at += 1
    yield held, range(first, len(spans))


def picker(explainer: Explainer, picked: str) -> Html:
    """Each word sends "span START END", and each boundary between two tokens sends "boundary POSITION"."""
    encoding, data = explainer.encoding, explainer.data

    def button(content: object, message: str, classes: str, title: str) -> Html:
        chosen = str(message == picked).lower()
        return tag("button", content, class_=classes, data_send=message, title=title, aria_pressed=chosen)

    def boundary(at: int) -> Html:
        return button("✂", f"boundary {at}", "boundary", f"Why are tokens {at} and {at + 1} not one?")

    out, drawn = [], encoding_chips(explainer.tokenizer, encoding)
    for words, tokens in _groups(encoding.spans, word_spans(data.decode())) if len(encoding) else ():
        heads = (
            button(text_html(data[a:b].decode()), f"span {a} {b}", "ask", "Why is this word not one token?")
            for a, b in words
        )
        row = (join([boundary(at) if at else "", drawn[at]]) for at in tokens)
        out.append(tag("div", tag("div", *heads, class_="asks"), tag("div", *row, class_="chips"), class_="group"))
    return tag(
        "div",
        *out,
        class_="picker",
        role="toolbar",
        aria_label="Words and token boundaries",
        dir="rtl" if has_right_to_left(data.decode().lstrip()[:1]) else "ltr",
    )


def _token(tokenizer: Tokenizer, token: TokenRef) -> Html:
    """With its ##, since without it this would be another token."""
    prefix = tokenizer.spelling.prefix
    continues = token.id is not None and tokenizer.token(token.id).piece.startswith(prefix)
    return chip(token.id, prefix.encode() * bool(continues) + token.bytes)


def _change(typed: bytes, changed: bytes) -> Html:
    """Two texts that look the same are told apart by their code points."""
    old, new = (data.decode("utf-8", "ignore").strip() for data in (typed, changed))
    alike = unicodedata.normalize("NFC", old) == unicodedata.normalize("NFC", new)
    points = " ".join(f"U+{ord(character):04X}" for character in new[:12])
    return join(
        [inline(changed), tag("small", f" which is {count(len(new), 'code point')}: {points}") if alike else ""]
    )


def _unknown(tokenizer: Tokenizer, reason: Reason) -> list[object]:
    data = next(token.bytes for token in reason.tokens if token.id == tokenizer.unk_id)
    if len(data.decode("utf-8", "ignore")) > (longest := longest_word(tokenizer) or len(data)):
        return [
            f"WordPiece does not try a word of more than {longest:,} characters, so the unknown token stands for it."
        ]
    return ["The vocabulary cannot spell", inline(data), "so the unknown token stands for all of that, and it is lost."]


def _path(path: Path) -> Html:
    edges = (tag("span", inline(edge.token.bytes), " ", tag("small", number(edge.score))) for edge in path.edges)
    return join([join(edges, " + "), " = ", tag("b", number(path.total))])


def _pre_tokenizer(tokenizer: Tokenizer, reason: Reason) -> list[object]:
    exists = ["That is why", _token(tokenizer, reason.wanted), "is not used."] if reason.wanted.id is not None else []
    return [
        f"Before the model runs, the text is split into pre-tokens. This part falls in {len(reason.shares)}:",
        *map(inline, reason.shares[:20]),
        "No token ever crosses such a boundary.",
        *exists,
    ]


def _no_such_token(tokenizer: Tokenizer, reason: Reason) -> list[object]:
    if not tokenizer.has_model:
        return [
            "No added token matches",
            inline(reason.wanted.bytes),
            "and these files have no other vocabulary. Attach the model file to see how it is really split.",
        ]
    where = "These files have" if tokenizer.is_excerpt else "The vocabulary has"
    spelled = tokenizer.spelling.prefix.encode() * reason.continues + reason.wanted.bytes
    said: list[object] = [f"{where} no token for" if tokenizer.has_ids else "No merge builds", inline(spelled)]
    if reason.culprit:
        return [*said, "although it does have", _token(tokenizer, reason.culprit)]
    return [*said, "so it is spelled in parts." if len(reason.tokens) > 1 else "as it stands."]


def _earlier_merge(tokenizer: Tokenizer, reason: Reason) -> list[object]:
    merge = reason.merge
    own = None if reason.wanted.id is None else tokenizer.ranks.get(reason.wanted.id)
    parts = (
        []
        if merge is None
        else [_token(tokenizer, TokenRef(n.id, n.bytes)) for n in (merge.left, merge.right, merge.result)]
    )
    return [
        "The token",
        _token(tokenizer, reason.wanted),
        "exists" + ("." if own is None else f", with rank {own:,}."),
        f"But the merge with rank {merge.rank if merge else 0:,} came first:",
        tag("span", parts[0], "+", parts[1], "→", parts[2], class_="chips"),
        "A merge is never undone.",
    ]


def _scores(tokenizer: Tokenizer, reason: Reason) -> list[object]:
    taken, other = reason.paths or (Path(0, ()), Path(0, ()))
    verdict = (
        "has the same score as the one that was taken. The library keeps whichever it meets first."
        if reason.cause == "tie"
        else f"scores {number(taken.total - other.total)} lower than the best one."
    )
    rows = facts([("Taken", _path(taken)), ("With it", _path(other))])
    return ["The token", _token(tokenizer, reason.wanted), f"exists, but the best path that has it {verdict}", rows]


def _unmatched(tokenizer: Tokenizer, reason: Reason) -> list[object]:
    token = next(token for token in tokenizer.added_tokens if reason.culprit and token.id == reason.culprit.id)
    causes = ["special tokens that are typed in the text are not being matched"] * token.special
    causes += ["it has single_word, and stands inside a word"] * token.single_word
    causes += ["it is matched after normalizing, which changed it"] * token.normalized
    return [
        chip(token.id, token.content.encode()),
        f"is an added token, but {', or '.join(causes) or 'it did not match'}.",
    ]


def _culprit(tokenizer: Tokenizer, reason: Reason) -> Html:
    return _token(tokenizer, reason.culprit or reason.wanted)


_SENTENCES: dict[Cause, Callable[[Tokenizer, Reason], list[object]]] = {
    "is one token": lambda t, r: ["Nothing splits it. Pick a word that has a ✂ inside it, or pick a ✂."],
    "dropped": lambda t, r: [
        "No token holds",
        inline(r.typed),
        "at all. The Pipeline tab shows which stage removes it.",
    ],
    "added token": lambda t, r: [
        _culprit(t, r),
        "is matched whole before the model runs, so it never joins a neighbour.",
    ],
    "added token unmatched": _unmatched,
    "normalizer": lambda t, r: [
        "The model never sees",
        inline(r.typed.strip()),
        "but only",
        _change(r.typed, r.changed or b""),
    ],
    "pre-tokenizer": _pre_tokenizer,
    "no such token": _no_such_token,
    "unknown": _unknown,
    "inside a longer token": lambda t, r: [
        "It could be",
        _token(t, r.wanted),
        "but here it ends up inside",
        _culprit(t, r),
    ],
    "earlier merge": _earlier_merge,
    "no merge": lambda t, r: [
        "The token",
        _token(t, r.wanted),
        "exists, but no merge joins the parts that it falls into.",
    ],
    "longer match": lambda t, r: [
        "The token",
        _token(t, r.wanted),
        "exists. But the search runs from the left, and had already taken",
        _culprit(t, r),
    ],
    "higher score": _scores,
    "tie": _scores,
}


def reason_card(tokenizer: Tokenizer, reason: Reason) -> Html:
    tokens = (token_chip(tokenizer, t.id, t.bytes) for t in reason.tokens[:24])
    size = f" is in {count(len(reason.tokens), 'token')}: " * bool(reason.tokens)
    aside = reason.changed is not None and reason.cause not in ("normalizer", "added token", "dropped")
    return tag(
        "div",
        tag("h3", _TITLES[reason.cause]),
        tag("div", join(_SENTENCES[reason.cause](tokenizer, reason), " ")),
        tag(
            "div",
            inline(reason.typed or reason.wanted.bytes),
            size,
            chips(*tokens),
            class_="asked",
        ),
        tag("p", "The normalizer first made it ", _change(reason.typed, reason.changed or b""), class_="quiet")
        if aside
        else "",
        class_="card reason",
        data_cause=reason.cause,
        aria_live="polite",
    )
