import pandas as pd
import pytest

from gazeleak.defences.frontier import Measured, defences_table


def test_p_values_are_corrected_across_the_points_of_one_attack():
    def point(strength, **p_values):
        key = {"defence": "noise", "strength": strength, "enrolled_on": "same"}
        key |= {"protocol": "blocks", "window": 1}
        rows = [key | {"attacker": name, "p_value": p} for name, p in p_values.items()]
        return Measured(key, 1, rows, [], pd.DataFrame())

    table = defences_table(
        [point(0, highest=0.01, linear=0.2), point(1, highest=0.04), point(2, highest=0.03)]
    )
    # In rising order, the three of `highest` are multiplied by 3, 2 and 1, and may never fall.
    assert table["p_holm"].tolist() == pytest.approx([0.03, 0.2, 0.06, 0.06])
    assert table["headline"].tolist() == ["yes", "no", "yes", "yes"]
