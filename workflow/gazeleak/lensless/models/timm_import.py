"""timm, imported only by the jobs that need it, since that takes seconds."""

from typing import Any

from gazeleak.io.errors import bad_input
from gazeleak.training.device import OWN_TORCH


def import_timm() -> Any:
    """timm needs torchvision, which imports only beside the torch that it was built for."""
    try:
        import timm
    except (ImportError, RuntimeError) as error:
        cure = f"Install the torchvision that was built for this torch; {OWN_TORCH}"
        raise bad_input("timm", f"it cannot be imported ({error})", cure) from None
    return timm
