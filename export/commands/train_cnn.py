"""`python -m export train-cnn`."""

from argparse import Namespace

from runtime.console import SUCCESS, note
from runtime.files import check_outputs

from ..cnn.checkpoint import Checkpoint
from ..cnn.training import score_cnn, train_cnn
from ..whole_digits import load_whole_digits


def run(options: Namespace) -> int:
    check_outputs([options.out], [options.train, options.mnist])
    train, test = load_whole_digits(options)
    note(f"Training on {len(train.labels):,} digits for {options.epochs} epochs")
    cnn = train_cnn(train, options.epochs, options.seed)
    Checkpoint(cnn, train.origin).save(options.out)
    if test:
        print(f"Accuracy on the test split: {score_cnn(cnn, test)}")
    else:
        print(f"Accuracy on the training digits, none held out: {score_cnn(cnn, train)}")
    print(f"Wrote {options.out}")
    return SUCCESS
