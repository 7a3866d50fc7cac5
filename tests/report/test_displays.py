import pandas as pd
import pytest

from gazeleak.report import findings
from gazeleak.report.displays import Display, ladder
from gazeleak.report.latex import to_latex
from gazeleak.report.plain_text import rate_lines
from gazeleak.report.summaries import Summary
from gazeleak.report.wording import SYNTHETIC, sharing

ROW = {
    **{"surface": "token", "variant": "main", "enrolled_on": "same", "attacker": "mlp"},
    **{"protocol": "blocks", "window": 1, "metric": "top1", "dimension": 128, "n_people": 36},
    **{"value": 0.381, "low": 0.25, "high": 0.52, "seed_low": 0.352, "seed_high": 0.41},
    **{"chance": 1 / 36, "p_holm": 0.0004, "shared_recording": "yes", "shared_session": "yes"},
}


def test_the_ladder_shows_the_mlps_top1_as_percentages():
    table = pd.DataFrame([ROW | {"attacker": "linear"}, ROW, ROW | {"metric": "top5"}])
    cells = [
        "L4 Gaze token",
        "128-way",
        "38.1",
        "[25.0, 52.0]",
        "[35.2, 41.0]",
        "2.8",
        "<0.001",
        "36",
    ]
    assert ladder(table).groups == [("The same recording (blocks)", [cells])]


def test_latex_keeps_special_characters_as_text():
    tex = to_latex(Display("5% of a_b", ["x"], [("", [[r"\input{&}"]])]), "t", [SYNTHETIC])
    assert r"5\% of a\_b Synthetic data" in tex
    assert r"\textbackslash{}input\{\&\} \\" in tex


@pytest.mark.parametrize(
    ("recording", "session", "words"),
    [
        ("yes", "yes", "same recording"),
        ("no", "no", "another session"),
        ("no", "yes", "another recording, same session"),
        ("no", "unknown", "another recording, session unknown"),
        ("unknown", "unknown", "recording unknown"),
    ],
)
def test_what_is_shared_is_put_into_words(recording, session, words):
    assert (
        sharing(pd.DataFrame({"shared_recording": [recording], "shared_session": [session]}))
        == words
    )


def test_findings_give_the_strongest_attacker_and_their_caveats():
    weak = ROW | {"surface": "residual", "value": 0.03, "p_holm": 0.4}
    ((_, text),) = findings.identification(
        pd.DataFrame([ROW, ROW | {"attacker": "linear", "value": 0.5}, weak])
    )
    assert "50.0%" in text
    assert "from “L4 Gaze token”, by the linear probe" in text
    assert "recordings apart" in text
    assert text.endswith("no evidence of privacy: L5 Local residual.")


def test_a_test_that_cannot_succeed_is_not_reported_as_a_failure():
    rows = [ROW | {"surface": name, "n_people": 4, "p_holm": 0.083} for name in ("crop", "token")]
    ((_, text),) = findings.identification(pd.DataFrame(rows))
    assert text.endswith("the test against chance cannot succeed however high a rate is.")


def test_the_terminal_shows_long_labels_whole_with_their_own_rates():
    start = "Numbers inside the gaze model: with " + "a defence of a very long name, " * 3
    lines = {
        f"{start}it may still be over the budget": [{"value": 0.733}, {"value": 0.306}],
        f"{start}it meets the budget": [{"value": 0.5}, None],
    }
    printed = rate_lines(Summary("", "", columns=["Undefended", "Defended"], lines=lines))
    assert " ".join(" ".join(printed).split()) == (
        f"Undefended Defended {start}it may still be over the budget 73.3% 30.6% "
        f"{start}it meets the budget 50.0% none"
    )
    assert max(map(len, printed)) <= 100
