"""What `gazeleak plan` prints."""

from gazeleak.io.exits import print_paragraph
from gazeleak.questions.planning import MOST_PEOPLE, plan_study


def plan(budget: float, expected: float, windows: int, correlation: float) -> None:
    study = plan_study(budget, expected, windows, correlation)
    aim = f"that a rate of {100 * expected:g}% is {study.outcome} a budget of {100 * budget:g}%"
    if study.people is None:
        print_paragraph(f"Even {MOST_PEOPLE:,} people would seldom show {aim}. Move the two apart.")
        return
    at_worst = f"{study.people_at_worst or f'over {MOST_PEOPLE}'}"
    for paragraph in [
        f"Record {study.people} people. In four studies of five, so many show {aim}.",
        f"That assumes {windows} evaluated windows for each person, and a correlation of "
        f"{correlation:g} between whether two of them are named. If each person has one window, or "
        f"is named either always or never, it takes {at_worst} people.",
        "The expected rate is that of the best attack among so many people. Record everyone in "
        "two sessions, or the audit cannot tell people from how the device sat.",
    ]:
        print_paragraph(paragraph)
