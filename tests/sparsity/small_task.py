"""A sparsity task on a small trained model."""

import tiny

from nlusift.sparsity.task import Task
from nlusift.training.fit import fit


def trained_task(settings, train, valid):
    def plain_fit(name, inputs, build, rows, schedule, recipe=None):
        return fit(build, rows, valid, schedule, 0, recipe=recipe, runtime=tiny.QUIET)[0]

    return Task(plain_fit("", {}, lambda: settings.build(train), train, settings), train, valid, plain_fit)
