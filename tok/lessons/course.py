"""The lessons in order. A lesson's number is in its link, so a new one goes at the end."""

from tok.core.token import FLAGS
from tok.lessons import figures, questions
from tok.lessons.lesson import Lesson


def _words(*words: str) -> dict[str, str]:
    return {word.strip(): word for word in words}


LESSONS = [
    Lesson(
        "Bytes",
        "Characters, code points and bytes",
        "What you read as one character is one or more numbers, called code points. UTF-8 stores each as bytes: one "
        "byte has room for 7 bits of it, two for 11, three for 16. न is U+0928, which needs 12 bits, so it takes "
        "three.",
        {"Mixed": "aéनने😀", "Chinese": "你好", "Arabic": "سلام", "A flag": "🇳🇵"},
        figures.layers,
        questions.bytes_of_a_word,
    ),
    Lesson(
        "Merges",
        "How merges build नेपाल",
        "Byte-pair encoding (BPE) starts from bytes, and has a list of rules that each join two neighbours. It always "
        "applies the earliest rule that fits, until none does. A rule's rank is its place in the list. Press Play.",
        _words("नेपाल", "भाषा", " teacher", " walking"),
        figures.tree,
        questions.merges_of_a_word,
        uses="Nepali is merged by supernova-nepali, and English by a small BPE that was trained on two pages.",
        with_another=figures.tree_under,
    ),
    Lesson(
        "Two answers",
        "One vocabulary, two answers",
        "A list of tokens does not settle how a text is cut. Longest match takes the longest token, from the left. "
        "Merge order follows its rules, and in भाषाको an early rule joins ा to the first bytes of क before भाषा can "
        "form. A model understands only the way that it was trained with.",
        _words("भाषाको", "भाषा", "पाठ", "सगरमाथा", "धान"),
        figures.two_answers,
        questions.which_is_shorter,
        uses="This is supernova-nepali. It has merges for Nepali only, so in any other script the two ways agree.",
    ),
    Lesson(
        "Scores",
        "What a score means",
        "In BPE, a score is only a place in a queue: the lowest rank has the highest score, and scores are never "
        "added. In Unigram, it is the logarithm of a token's probability: the scores of each way to cut a word are "
        "added up.",
        _words("walking", "lowest", "students"),
        figures.scores,
        questions.best_cut,
        uses="The BPE is skyer-vocab, and the Unigram is demo-unigram. ␣ is the space before a word.",
    ),
    Lesson(
        "Specials",
        "Special tokens and their flags",
        "Some tokens are signals, like <mask> for a hidden word. They are cut out whole before the model runs, and "
        "five flags say how. This tokenizer normalizes a text by making it lower case. Turn each flag on, and see "
        "what changes.",
        {"The example": "the <mask> sat, un<mask>ed <MASK>"},
        figures.flags,
        questions.what_decoding_keeps,
        FLAGS,
        uses="This is a small English BPE, with <mask> added. ␣ is a space.",
    ),
    Lesson(
        "Languages",
        "Why some languages cost more",
        "Before merging, a pattern cuts the text into words. GPT-2's does not count Nepali's vowel signs as letters, "
        "so it cuts at each one. These two tokenizers were trained on the same Nepali text, and differ only in that.",
        _words("नेपालमा धेरै भाषा", "सुन्दर देश"),
        figures.two_patterns,
        questions.fewest_tokens,
        uses="Neither is GPT-2 itself, and neither has seen any English. For real costs, see Compare, Language cost.",
    ),
    Lesson(
        "Blind spots",
        "What a model cannot see",
        "A model gets only ids. They do not show which letters a word has, or which digit is the thousands. And with a "
        "space (␣) before it, a word is another token altogether.",
        {"The example": " mountains\n 2020 2021\nthe the", "Sums": " 1234 + 5678\n 1000 + 1001"},
        figures.unseen,
        questions.letters_seen,
        uses="This is a small BPE that was trained on two pages. A real one, such as GPT-2, has far more whole words.",
        with_another=figures.unseen_by,
    ),
]
