"""The question of each lesson. It asks about a text that the figure does not start with, and computes its answer."""

from tok.core.text.clusters import CLUSTER
from tok.core.text.labels import label
from tok.explain.lattice import Lattice
from tok.explain.scenes import scenes
from tok.explain.stages import word_text
from tok.lessons import figures
from tok.lessons.lesson import Question, numbers
from tok.lessons.tokenizers import built_in, english, nepali
from tok.render.common.markup import inline, join, tag
from tok.render.merges.scene_story import paths_table


def bytes_of_a_word() -> Question:
    word = "नेपाल"
    guesses = len(CLUSTER.findall(word)), len(word), 2 * len(word)
    return numbers(f"How many bytes is {word}?", len(word.encode()), guesses, figures.layers(word))


def merges_of_a_word() -> Question:
    word = "देश"
    trace = figures.tree(word).trace
    leaves, merges = len(trace.leaves), len(trace.steps)
    proof = tag(
        "p", f"Each merge leaves one token fewer, so it takes {merges} to get from {leaves} to {len(trace.ids)}."
    )
    prompt = f"{word} starts as {leaves} bytes, and ends as {len(trace.ids)} token. How many merges does that take?"
    return numbers(prompt, merges, (len(word) - 1, len(word), leaves), proof)


def which_is_shorter() -> Question:
    word = "पानी"
    merged, longest = (built_in("supernova-nepali", mode=mode).encode(word).ids for mode in ("bpe", "longest-match"))
    outcomes = {
        "Longest match": len(longest) < len(merged),
        "Merge order": len(merged) < len(longest),
        "Neither: the same tokens": merged == longest,
        "Neither: as many, but other tokens": merged != longest and len(merged) == len(longest),
    }
    answer = next(option for option, holds in outcomes.items() if holds)
    return Question(f"Which gives fewer tokens for {word} (water)?", list(outcomes), answer, figures.two_answers(word))


def best_cut() -> Question:
    word = "unreading"
    lattice = next(scene for scene in scenes(built_in("demo-unigram"), word) if isinstance(scene, Lattice))
    cuts = [" + ".join(label(e.token.bytes) for e in path.edges) for path in (lattice.taken, *lattice.runners_up)]
    return Question(f"Which cut of “{word}” has the highest sum?", sorted(cuts), cuts[0], paths_table(lattice))


def what_decoding_keeps() -> Question:
    speecht5, word, marker = built_in("speecht5-nepali"), "नेपाल", "<ctc_blank>"
    text = f"<s>{word}{marker}</s>"
    answer = speecht5.decode(speecht5.encode(text).ids, skip_special=True)
    options = sorted({word, word + marker, f"<s>{word}</s>", text, answer}, key=len)
    prompt = f"In speecht5-nepali, <s> and </s> are special, and {marker} is not. Decode {text}, skipping specials."
    proof = tag("p", figures.chips(speecht5, text), " Only the flag counts, and not how a token looks.")
    return Question(prompt, options, answer, proof)


def fewest_tokens() -> Question:
    word, tokenizer = "हिमाल", nepali("gpt2").tokenizer
    parts = [word_text(tokenizer, part).encode() for part in tokenizer.words(word)]
    proof = tag("p", "The pattern cuts it into ", join(map(inline, parts), " "), " and no merge can cross a cut.")
    prompt = f"With GPT-2's pattern and a billion words of training, how few tokens can {word} (mountain) be?"
    return numbers(prompt, len(parts), (1, len(CLUSTER.findall(word)), len(word.encode())), proof)


def letters_seen() -> Question:
    word, letter, tokenizer = " sentence", "e", english()
    [own] = tokenizer.encode(letter).ids
    ids = tokenizer.encode(word).ids
    prompt = f"The letter {letter} is token {own}. How often does the model get {own} when it reads “a{word}”?"
    proof = tag("p", figures.chips(tokenizer, "a" + word), " It has to learn from elsewhere how a token is spelled.")
    return numbers(prompt, ids.count(own), range(word.count(letter) + 1), proof)
