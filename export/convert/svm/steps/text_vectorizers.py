"""CountVectorizer and TfidfVectorizer, without depending on a locale.

ONNX can lowercase only through a system locale, and no locale name works on every platform. So each
token is looked up by a hash of its character codes, where both cases of a letter share a code.
"""

import re
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from runtime.errors import InputError

from ..graph.graph_builder import FLOAT32, FLOAT64, TEXT, GraphBuilder, Tensor

_UNKNOWN, _STOP_WORD, _FIRST_WORD = 0, 1, 2  # Token ids.
_PADDING, _OTHER_CHARACTER, _FIRST_CHARACTER = 0, 1, 2  # Character codes.
_WORD_CHARACTER = r"\pL\pN_"  # Python's \w, which in RE2 is ASCII alone.
_SPACE = r"\pZ\t-\r\x1c-\x1f\x85"  # Python's \s.


def add_vectorizer(node: GraphBuilder, vectorizer: Any, texts: Tensor) -> Tensor:
    """What `vectorizer.transform` gives, dense."""
    _require_convertible(vectorizer)
    is_by_word = vectorizer.analyzer == "word"
    grams = {
        tuple(term.split(" ") if is_by_word else term): column
        for term, column in vectorizer.vocabulary_.items()
    }
    # A user-supplied vocabulary may have terms that can never match.
    shortest, longest = vectorizer.ngram_range
    grams = {
        gram: column
        for gram, column in grams.items()
        if shortest <= len(gram) <= longest
        and not (vectorizer.lowercase and any(word != word.lower() for word in gram))
    }
    words = sorted({word for gram in grams for word in gram})
    numbers = {word: number for number, word in enumerate(words, _FIRST_WORD)}
    stop_words = (vectorizer.get_stop_words() if is_by_word else None) or ()
    known = {**numbers, **dict.fromkeys(sorted(stop_words), _STOP_WORD)}

    pattern = _as_re2(vectorizer) if is_by_word else f"[{_SPACE}]{{2,}}|(?s:.)"
    # The operators fail on a batch with no tokens, so append a known word and slice it off later.
    known_word = node.constant(np.array(words[:1], TEXT))
    batch = node("Concat", node("Reshape", texts.name, [-1]), known_word, axis=0)
    tokens = _tokenize(node, batch, tokenexp=pattern)
    sequence = node("Slice", _look_up(node, tokens, known, vectorizer), [0], [-1], [0])
    if stop_words:  # Move them to the end with a stable sort: n-grams skip stop words.
        is_kept = node.cast(node("Not", node("Equal", sequence, [_STOP_WORD])), FLOAT32)
        _, order = node.with_outputs("TopK", 2, is_kept, node("Shape", sequence, start=1))
        sequence = node("GatherElements", sequence, order, axis=1)

    pool = sorted(grams, key=len)
    lengths = np.array(list(map(len, pool)))
    counts = node(
        "TfIdfVectorizer",
        sequence,
        mode="TF",
        min_gram_length=shortest,
        max_gram_length=longest,
        max_skip_count=0,
        ngram_counts=[int(lengths[lengths < length].sum()) for length in range(1, longest + 1)],
        ngram_indexes=[int(grams[gram]) for gram in pool],
        pool_int64s=[numbers[word] for gram in pool for word in gram],
    )
    width = len(vectorizer.vocabulary_)
    if missing := width - 1 - max(grams.values()):
        counts = node("Pad", counts, [0, 0, 0, missing])
    counts = node("Sign", counts) if vectorizer.binary else counts
    return Tensor(node.cast(counts, FLOAT64), FLOAT64, (width,))


def add_term_weights(node: GraphBuilder, tfidf: Any, counts: Tensor) -> Tensor:
    """TF-IDF weights, before normalisation."""
    weights = counts.name
    if tfidf.sublinear_tf:  # 1 + log(tf), and 0 for a term that is absent.
        is_present = node("Sign", weights)
        never_zero = node("Add", weights, node("Sub", [1.0], is_present))
        weights = node("Add", node("Log", never_zero), is_present)
    if tfidf.use_idf:
        weights = node("Mul", weights, tfidf.idf_)
    return Tensor(weights, counts.dtype, counts.shape)


def _require_convertible(vectorizer: Any) -> None:
    name = type(vectorizer).__name__
    if vectorizer.analyzer not in ("word", "char"):
        raise InputError(
            f"{name} converts with analyzer='word' or 'char', not {vectorizer.analyzer!r}"
        )
    # Σ lowercases to σ or ς by its position, and İ to two characters. Only whole-word tokens handle
    # that.
    letters = set("".join(vectorizer.vocabulary_))
    if vectorizer.lowercase and (
        "\u0307" in letters or (vectorizer.analyzer == "char" and letters & {"σ", "ς"})
    ):
        raise InputError(
            f"{name} with this analyzer or token_pattern cannot lowercase Greek Σ or Turkish İ: "
            "lowercase the texts yourself, and fit with lowercase=False"
        )
    defaults = CountVectorizer().get_params()
    for option in ("input", "preprocessor", "strip_accents", "tokenizer"):
        if (value := getattr(vectorizer, option)) != defaults[option]:
            raise InputError(f"{name} does not convert with {option}={value!r}")


def _shortest_whole_word(vectorizer: Any) -> int | None:
    """If the tokens are whole runs of \\w, their least length. RE2's \\b knows only ASCII."""
    pattern = vectorizer.token_pattern.removeprefix("(?u)")
    if runs := re.fullmatch(r"\\b((?:\\w)+)(?:\+|\{([1-9]\d*),\})\\b|\\w\+", pattern):
        return (runs[1] or "w").count("w") - 1 + int(runs[2] or 1)
    # Without n-grams, a word that such a pattern skips acts just like an unknown word.
    of_some_letters = re.fullmatch(r"\\b\[(?:\w-\w|\w)+\](?:\+|\{[\d,]+\})\\b", pattern)
    return 1 if of_some_letters and vectorizer.ngram_range[1] == 1 else None


def _as_re2(vectorizer: Any) -> str:
    """The token pattern in RE2's syntax. It runs before lowercasing, so it ignores case."""
    pattern: str = vectorizer.token_pattern.removeprefix("(?u)")
    if (shortest := _shortest_whole_word(vectorizer)) is not None:
        if not vectorizer.lowercase:
            return f"[{_WORD_CHARACTER}]{{{shortest},}}"
        letter = r"(?:[^\PLİ]|[\pN_])"  # İ lowers to i and a dot, which ends the word.
        return f"{letter}{{{shortest - 1},}}İ|{letter}{{{shortest},}}"

    def widened(match: re.Match[str]) -> str:
        if match[0].startswith("["):
            return match[0].replace(r"\w", _WORD_CHARACTER).replace(r"\s", _SPACE)
        classes = {"w": _WORD_CHARACTER, "s": _SPACE, "d": r"\p{Nd}"}
        members = classes.get(match[0][1].lower())
        return f"[{'^' * match[0][1].isupper()}{members}]" if members else match[0]

    return "(?i)" * bool(vectorizer.lowercase) + re.sub(r"\[(?:\\.|[^]])*\]|\\.", widened, pattern)


def _tokenize(node: GraphBuilder, texts: str, **settings: Any) -> str:
    tokens = node(
        "Tokenizer", texts, domain="com.microsoft", mark=0, mincharnum=1, pad_value="", **settings
    )
    return node.cast(tokens, TEXT)  # ONNX's checker does not know this operator's type.


@cache
def _lower_cases() -> dict[str, str]:
    """Each character that lowercasing changes, mapped to the first character of the result."""
    characters = map(chr, range(0x20000))
    return {each: each.lower()[0] for each in characters if each.lower() != each and each != "Σ"}


def _with_sigmas(word: str) -> list[str]:
    """The word, and its spellings with Σ that lowercase to it. Σ has two lowercase forms."""
    choices = product(*((letter, "Σ") if letter in "σς" else (letter,) for letter in word))
    return [word, *(each for each in map("".join, choices) if each.lower() == word)]


def _look_up(node: GraphBuilder, tokens: str, numbers: dict[str, int], vectorizer: Any) -> str:
    """Each token's id, ignoring case if the vectorizer lowercases."""
    if vectorizer.lowercase:
        numbers = {each: number for word, number in numbers.items() for each in _with_sigmas(word)}
    letters = sorted({letter for word in numbers for letter in word})
    codes = {letter: code for code, letter in enumerate(letters, _FIRST_CHARACTER)}
    if vectorizer.lowercase:
        codes |= {
            capital: codes[small] for capital, small in _lower_cases().items() if small in codes
        }
    width = max(map(len, numbers)) + 1  # The extra 1 tells a longer token from its prefix.
    highest = 2**62 // width // (len(letters) + _FIRST_CHARACTER)
    weights = np.random.default_rng(0).integers(highest, size=width)
    hashes = {
        int(np.dot([codes[letter] for letter in word], weights[: len(word)])): number
        for word, number in numbers.items()
    }

    distinct, _, places = node.with_outputs("Unique", 3, node("Reshape", tokens, [-1]), sorted=0)
    characters = _tokenize(node, distinct, separators=[""])
    coded = node(
        "LabelEncoder",
        node("Slice", characters, [0], [width], [1]),
        domain="ai.onnx.ml",
        keys_strings=["", *codes],
        values_int64s=[_PADDING, *codes.values()],
        default_int64=_OTHER_CHARACTER,
    )
    coded = node("Slice", node("Pad", coded, [0, 0, 0, width]), [0], [width], [1])
    found = node(
        "LabelEncoder",
        node("MatMul", coded, weights[:, None]),
        domain="ai.onnx.ml",
        keys_int64s=list(hashes),
        values_int64s=list(hashes.values()),
        default_int64=_UNKNOWN,
    )
    if vectorizer.analyzer == "char":  # A run of whitespace counts as a single space.
        is_run = node("Greater", node.take(coded, [1], axis=1), [_PADDING])
        found = node("Where", is_run, [numbers.get(" ", _UNKNOWN)], found)
    return node("Reshape", node("Gather", found, places, axis=0), node("Shape", tokens))
