"""The lessons in order. A lesson's number is in its link, so a new one goes at the end."""

from tok.lessons import figures, questions
from tok.lessons.lesson import Lesson
from tok.model.token import FLAGS

LESSONS = [
    Lesson(
        "Bytes",
        "Characters, code points and bytes",
        "What you read as one character is one or more numbers, called code points. UTF-8 stores each as bytes: one "
        "byte has room for 7 bits of it, two for 11, three for 16. न is U+0928, which needs 12 bits, so it takes "
        "three.",
        "aéनने😀",
        figures.layers,
        questions.bytes_of_a_word,
    ),
    Lesson(
        "Merges",
        "How merges build नेपाल",
        "BPE starts from bytes, and has a list of rules that each join two neighbours. It always applies the earliest "
        "rule that fits, until none does. A rule's rank is its place in the list, from 0. Press Play to watch.",
        "नेपाल",
        figures.tree,
        questions.merges_of_a_word,
    ),
    Lesson(
        "Two answers",
        "One vocabulary, two answers",
        "A list of tokens does not settle how a text is cut. Longest match takes the longest token, from the left. "
        "Merge order follows its rules, and in भाषाको an early rule joins ा to the first bytes of क before भाषा can "
        "form. A model understands only the way that it was trained with.",
        "भाषाको",
        figures.two_answers,
        questions.which_is_shorter,
    ),
    Lesson(
        "Scores",
        "What a score means",
        "In BPE, a score is only a place in a queue: it says which merge goes first, and scores are never added. In "
        "Unigram, it is the logarithm of a token's probability: the scores of each way to cut a word are added up.",
        "walking",
        figures.scores,
        questions.best_cut,
    ),
    Lesson(
        "Specials",
        "Special tokens and their flags",
        "Some tokens are signals, like <mask> for a hidden word. They are cut out whole before the model runs, and "
        "five flags say how. This tokenizer makes text lower case. Turn each flag on, and see what changes.",
        "the <mask> sat, un<mask>ed <MASK>",
        figures.flags,
        questions.what_decoding_keeps,
        FLAGS,
    ),
    Lesson(
        "Languages",
        "Why some languages cost more",
        "Before merging, a pattern cuts the text into words. GPT-2's does not count Nepali's vowel signs as letters, "
        "so it cuts at each one. These two tokenizers were trained on the same Nepali text, and differ only in that.",
        "नेपालमा धेरै भाषा",
        figures.two_patterns,
        questions.fewest_tokens,
    ),
    Lesson(
        "Blind spots",
        "What a model cannot see",
        "A model gets only ids. They do not show which letters a word has, or which digit is the thousands. And with a "
        "space before it, a word is another token altogether.",
        " mountains\n 2020 2021\nthe the",
        figures.unseen,
        questions.letters_seen,
    ),
]
