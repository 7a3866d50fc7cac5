"""The order that people expect of names with numbers, dates or stages in them."""

import re
from collections.abc import Iterable

YEAR = "january february march april may june july august september october november december"
MONTHS = {
    name: number for number, full in enumerate(YEAR.split(), start=1) for name in (full, full[:3])
} | {"sept": 9}
STAGES = [
    ["baseline", "pre", "pretest", "before", "first", "enrol", "enroll", "train", "morning", "am"],
    ["mid", "during", "second", "test", "noon"],
    ["post", "posttest", "after", "third", "retest", "afternoon", "pm"],
    ["followup", "fourth", "evening"],
    ["final", "last", "fifth", "night"],
]
STAGE = {word: number for number, words in enumerate(STAGES) for word in words}
NUMERIC_DATE = re.compile(
    r"(?<![0-9])([0-9]{1,2})[./_-]([0-9]{1,2})[./_-]([0-9]{4}|[0-9]{2})(?![0-9])"
)
ISO_DATE = re.compile(r"[0-9]{4}[./_-][0-9]{1,2}[./_-][0-9]{1,2}")
WORDY_DATE = re.compile(
    r"(?:(?P<year_first>[0-9]{4})[ ._-]*)?"
    r"(?:(?<![0-9a-z])(?P<day_first>[0-9]{1,2})(?:st|nd|rd|th)?[ ._-]*)?"
    rf"(?<![a-z])(?P<month>{'|'.join(MONTHS)})(?![a-z])"
    r"(?:[ ._-]*(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?(?![0-9]))?(?:[ ,._-]*(?P<year>[0-9]{4}))?"
)
HALF_A_YEAR = 6


def natural_key(name: str) -> tuple[tuple[str | int, ...], str]:
    """Sorts frame2 before frame10. The name itself breaks ties, such as 007 against 7."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return tuple(int(part) if i % 2 else part for i, part in enumerate(parts)), name


def chronological(names: Iterable[str]) -> list[str]:
    """Names of sessions or recordings, earliest first as far as they say."""
    spelt = in_numbers(names)[0]
    return sorted(spelt, key=lambda name: (natural_key(spelt[name]), name))


def in_numbers(names: Iterable[str]) -> tuple[dict[str, str], bool]:
    """Each name with its date as year-month-day and its stage as a number, and whether it is sure.

    It is not sure if a date's day could be its month, or if months without a year lie far apart.
    """
    plain = {name: re.sub(r"follow[ _-]up", "followup", name.casefold()) for name in names}
    dates = [
        [int(part) for part in found.groups()]
        for text in plain.values()
        if not ISO_DATE.search(text) and (found := NUMERIC_DATE.search(text))
    ]
    orders = [(2, 1, 0), (2, 0, 1)]  # where the year, month and day are
    orders = [o for o in orders if all(date[o[1]] <= 12 for date in dates)] or orders[:1]
    rankings = {tuple(map(tuple, sorted(dates, key=lambda d: [d[i] for i in o]))) for o in orders}
    yearless = []

    def wordy(found: re.Match[str]) -> str:
        year, day = found["year"] or found["year_first"], found["day_first"] or found["day"]
        if found["day_first"] and found["day"] and not year:  # as in 05-Jan-26
            year = found["day"]
        if not year:
            yearless.append(MONTHS[found["month"]])
        return f"{year or 0}-{MONTHS[found['month']]}-{day or 0}"

    def spell(text: str) -> str:
        if not ISO_DATE.search(text):
            text = NUMERIC_DATE.sub(lambda found: "-".join(found[i + 1] for i in orders[0]), text)
        text = WORDY_DATE.sub(wordy, text)
        return re.sub(
            "[a-z]+", lambda word: f"#{STAGE[word[0]]}#" if word[0] in STAGE else word[0], text
        )

    spelt = {name: spell(text) for name, text in plain.items()}
    span = max(yearless, default=0) - min(yearless, default=0)
    return spelt, len(rankings) == 1 and span <= HALF_A_YEAR
