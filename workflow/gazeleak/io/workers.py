"""Further processes, for a command whose work falls into independent parts."""

import warnings

from joblib import Parallel, cpu_count

MOST_PROCESSES = 4


def workers(are_worth_starting: bool = True) -> Parallel:
    """Processes that start on their tasks at once, and give the results in order."""
    count = min(MOST_PROCESSES, cpu_count()) if are_worth_starting else 1
    # joblib replaces a process whose memory has grown, loses no work by it, and warns anyway.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    return Parallel(count, return_as="generator", max_nbytes=None)
