"""Which segments enter the study, and why the others do not."""

import pandas as pd

from gazeleak.audit.rotation import MIN_SEGMENTS
from gazeleak.audit.samples import LEVELS
from gazeleak.config.schema.streams import Labels

# In the order in which they are applied, with what each means.
CAUSES = {
    "recording": "their recording was left out",
    "overlapping": "they lie within earlier segments",
    "short": "they are too short",
    "little_gaze": "they hold too little gaze",
    "little_head": "their head pose is missing or frozen",
    "duplicate": "they are copies of other segments",
    "rare_action": "their action is too rare",
    "rare_person": f"their person has fewer than {MIN_SEGMENTS}",
}


def rare_actions(segments: pd.DataFrame, settings: Labels) -> pd.Series:
    """Which rows have an action with too few events or recordings. Unlabelled rows have none."""
    recordings = segments.groupby(list(LEVELS), dropna=False).ngroup()
    by_action = recordings.groupby(segments["action"])
    few_events = by_action.transform("size") < settings.min_events
    return few_events | (by_action.transform("nunique") < settings.min_recordings)


def rare_people(segments: pd.DataFrame) -> pd.Series:
    """Which rows are of people with too few remaining segments to be in every part of a split."""
    remaining = segments["dropped"].isna()
    return remaining.groupby(segments["person"]).transform("sum") < MIN_SEGMENTS


def drop(segments: pd.DataFrame, rows: pd.Series, cause: str) -> None:
    """Mark the rows that no earlier cause has."""
    segments.loc[rows & segments["dropped"].isna(), "dropped"] = cause
