from itertools import permutations

import numpy as np

from gazeleak.audit.statistics.ordering import ranks_by_confusions


def test_a_guess_that_is_split_between_two_people_is_told_from_a_whole_one():
    confusion = np.zeros((5, 5))
    confusion[[0, 2, 3, 4], [3, 2, 3, 2]] = 1
    confusion[1, [2, 3]] = 0.5
    forms = set()
    for numbers in permutations(range(5)):
        renumbered = confusion[np.ix_(numbers, numbers)] / 5
        order = np.argsort(ranks_by_confusions([renumbered]))
        forms.add(renumbered[np.ix_(order, order)].tobytes())
    assert len(forms) == 1
