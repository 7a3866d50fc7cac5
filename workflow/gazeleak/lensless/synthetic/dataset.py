"""The built-in data set: who is in it, and their frames."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from gazeleak import angles, draws
from gazeleak.arrays import Array
from gazeleak.audit.samples import units
from gazeleak.config.schema.lensless import SyntheticEyes
from gazeleak.lensless.samples import GAZE
from gazeleak.lensless.synthetic.anatomy import draw_anatomy
from gazeleak.lensless.synthetic.behaviour import Behaviour, draw_behaviour
from gazeleak.lensless.synthetic.renderer import PLACEMENT, Renderer


def people_of(settings: SyntheticEyes) -> list[str]:
    return [f"p{number:03}" for number in range(settings.people)]


def list_frames(settings: SyntheticEyes, roles: Mapping[str, str]) -> pd.DataFrame:
    """A row per frame, with its true gaze. Each session has one recording."""
    recordings = []
    for person, role in roles.items():
        for number in range(1, settings.sessions + 1):
            session = f"s{number}"
            behaviour = _behaviour(person, session, role, settings)
            frames = pd.DataFrame(angles.to_vectors(behaviour.yaw, behaviour.pitch), columns=GAZE)
            names = {"person": person, "session": session, "recording": f"r{number}", "role": role}
            recordings.append(frames.assign(**names, frame=np.arange(len(frames))))
    return pd.concat(recordings, ignore_index=True)


def render_frames(samples: pd.DataFrame, settings: SyntheticEyes) -> Iterator[tuple[str, Array]]:
    """(sample id, 8-bit frame) for any run of rows in time order."""
    for frames in units(samples, "session"):
        person, session, role = frames[["person", "session", "role"]].iloc[0]
        anatomy = draw_anatomy(person, settings.anatomy, settings.seed)
        placement = draws.draw_traits(
            PLACEMENT, settings.session, settings.seed, "placement", person, session
        )
        renderer = Renderer(anatomy, placement, settings.size)
        behaviour = _behaviour(person, session, role, settings)
        states = np.column_stack(
            [behaviour.yaw, behaviour.pitch, behaviour.closure, behaviour.dilation]
        ).tolist()
        for sample_id, frame in zip(frames["sample_id"], frames["frame"], strict=True):
            yaw, pitch, closure, dilation = states[frame]
            rng = draws.generator(settings.seed, "camera", sample_id)
            yield sample_id, renderer.render(yaw, pitch, closure, dilation, rng)


def _behaviour(person: str, session: str, role: str, settings: SyntheticEyes) -> Behaviour:
    frames = settings.frames if role == "gallery" else settings.training_frames
    return draw_behaviour(person, session, frames, settings)
