"""CTC decoding and `runtime.reading`'s verdict, in ONNX Script.

Beam search needs a dictionary of prefixes, which tensors hold badly. So a few greedy decodings are
the candidates, and CTC's forward algorithm gives the exact probability of each.
"""

import numpy as np
from onnx import TensorProto

from runtime.contract import CHARACTERS, LONGEST_NUMBER, Content

from .scripting import Tensor, op, script

TOO_LONG = len(Content)  # The one status that is no `Content`.

_FLOAT, _INT64 = TensorProto.FLOAT, TensorProto.INT64
_SYMBOLS = "\0" + CHARACTERS  # The reader's columns. The first is CTC's blank.
_CODES = np.array(list(map(ord, _SYMBOLS)), np.float32)
_COLUMNS = np.arange(len(_SYMBOLS), dtype=np.float32)
_IS_BLANK = (_COLUMNS == 0).astype(np.float32)
_IS_DIGIT = np.array([symbol.isdigit() for symbol in _SYMBOLS], np.float32)
_OTHER_SYMBOLS = 1 - np.eye(len(_SYMBOLS), dtype=np.float32)
# A text's probability includes those of the texts that have a comma for a point, or the reverse.
_COUNTS_AS = np.array(
    [[a == b or {a, b} == {".", ","} for a in _SYMBOLS] for b in _SYMBOLS], np.float32
)

# Each candidate weights the blank differently. Plain greedy decoding, the first, drops a character
# whose probability is spread over two steps.
_WEIGHTS = np.array([1, 4, 2, 1 / 2, 1 / 4, 1 / 16], np.float32)[:, None, None] ** _IS_BLANK

# A text has a row for each of its prefixes, by length.
_LENGTHS = np.arange(LONGEST_NUMBER + 1, dtype=np.float32)[:, None]
_EMPTY_PREFIX_AND_REST = [1, LONGEST_NUMBER]
_TO_NEXT_ROW = np.eye(len(_LENGTHS), k=-1, dtype=np.float32)
_START = (_LENGTHS == 0).astype(np.float32) * _IS_BLANK * np.ones_like(_WEIGHTS)
_BEFORE_START = np.zeros((len(_WEIGHTS), 1, 1), np.float32)

_NUMBER, _BLANK = [int(Content.NUMBER)], [int(Content.BLANK)]
_IS_REFUSED = np.array([content > Content.BLANK for content in Content], np.float32)


@script
def _candidates(steps: Tensor) -> tuple[Tensor, Tensor]:
    """Texts, K×21×14, with the nth character one-hot in row n, and their lengths, K×1×1."""
    best = op.Cast(op.ArgMax(steps * _WEIGHTS, axis=2), to=_FLOAT)  # K×steps×1
    previous = op.Concat(_BEFORE_START, op.Slice(best, [0], [-1], [1]), axis=1)
    is_new = op.Cast(op.And(best > 0, op.Not(best == previous)), to=_FLOAT)
    places = op.Transpose(op.CumSum(is_new, 1), perm=[0, 2, 1])
    one_hot = op.Cast(best == _COLUMNS, to=_FLOAT) * is_new
    return op.MatMul(op.Cast(places == _LENGTHS, to=_FLOAT), one_hot), op.ReduceSum(is_new, [1])


@script
def _probabilities(steps: Tensor, texts: Tensor, lengths: Tensor) -> Tensor:
    """Each text's probability, by CTC's forward algorithm. 0 for one that is too long."""
    allowed = op.MatMul(texts, _COUNTS_AS) + _IS_BLANK
    is_blank = op.Identity(_IS_BLANK)
    # The probability of each prefix so far, by the symbol that its path ends in.
    paths = op.Identity(_START)
    for step in range(op.Gather(op.Shape(steps), 0)):
        # A path repeats its symbol, or changes it. A change to a character lengthens the prefix.
        changed = op.MatMul(paths, _OTHER_SYMBOLS)
        entering = changed * is_blank + op.MatMul(_TO_NEXT_ROW, changed) * (1 - is_blank)
        paths = (paths + entering) * allowed * op.Gather(steps, step)
    return op.ReduceSum(paths * op.Cast(lengths == _LENGTHS, to=_FLOAT), [1, 2], keepdims=0)


@script
def interpret(steps: Tensor, contents: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The text's ASCII codes, the confidence and the status, from the reader's steps×14."""
    texts, lengths = _candidates(steps)
    has_digit = op.ReduceMax(texts * _IS_DIGIT, [1, 2], keepdims=0)
    chances = _probabilities(steps, texts, lengths) * has_digit
    best = op.ArgMax(chances)

    # A text without a digit, such as a lone dash, counts as blank.
    no_digit = op.ReduceProd(1 - op.ReduceSum(steps * _IS_DIGIT, [1], keepdims=0))
    any_text = op.Gather(contents, _NUMBER)
    number = any_text * (1 - no_digit) * op.ReduceMax(has_digit)
    blank = op.Gather(contents, _BLANK) + any_text * no_digit
    objections = contents * _IS_REFUSED
    objection = op.ReduceSum(objections)

    is_too_long = op.Gather(op.Reshape(lengths, [-1]), [0]) > LONGEST_NUMBER
    status = op.Cast(is_too_long, to=_INT64) * TOO_LONG
    status = op.Where(objection >= number, op.ArgMax(objections), status)
    status = op.Where(blank >= op.Max(number, objection), _BLANK, status)

    is_number = op.Cast(status == _NUMBER, to=_FLOAT)
    confidence = is_number * any_text * op.Gather(chances, best)
    confidence = confidence + op.Cast(status == _BLANK, to=_FLOAT) * blank
    codes = op.ReduceSum(op.Gather(texts, best) * _CODES, [0, 2], keepdims=0) * is_number
    _, codes = op.Split(codes, _EMPTY_PREFIX_AND_REST)
    return codes, op.Min(confidence, 1), status
