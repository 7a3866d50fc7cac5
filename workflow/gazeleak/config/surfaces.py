"""The catalogue of surfaces, in the order of the ladder."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SurfaceInfo:
    """What a surface is called and where it crosses. A view names the surfaces that it reads."""

    label: str
    level: str
    boundary: str
    kind: str = "vector"
    view_of: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return f"{self.level} {self.label}".strip()


LENSLESS = {
    "crop": SurfaceInfo("Eye crop", "L0", "reference"),
    "lensless": SurfaceInfo("Lensless measurement", "L1", "sensor or log"),
    "reconstruction": SurfaceInfo("Reconstruction of L1", "", "sensor or log"),
    "embedding": SurfaceInfo("MAE embedding", "L2", "internal"),
    "gspl": SurfaceInfo("GSPL bottleneck", "L3", "internal"),
    "pca": SurfaceInfo("PCA of the embedding", "L3'", "internal control", view_of=("embedding",)),
    "bottleneck": SurfaceInfo("Matched MAE bottleneck", "", "internal control"),
    "token": SurfaceInfo("Gaze token", "L4", "released output", kind="token"),
    "residual": SurfaceInfo("Local residual", "L5", "local state"),
    "gaze": SurfaceInfo("Continuous gaze", "L6", "released output"),
    "true_gaze": SurfaceInfo("True gaze", "", "behavioural control"),
    "true_token": SurfaceInfo("True gaze token", "", "behavioural control", kind="token"),
}

CONTROLS = {
    "cues": SurfaceInfo("Geometry and intensity cues", "", "acquisition control"),
    **{
        f"{name}_minus_cues": SurfaceInfo(
            f"{LENSLESS[name].level} minus cues", "", "acquisition control", view_of=(name, "cues")
        )
        for name in ("crop", "lensless", "embedding")
    },
    "cues_and_residual": SurfaceInfo(
        "Cues, and L1 minus cues", "", "acquisition control", view_of=("lensless", "cues")
    ),
    "crop_resnet": SurfaceInfo("ResNet-18 of L0", "", "resolution control"),
    "lensless_resnet": SurfaceInfo("ResNet-18 of L1", "", "resolution control"),
}

REPRESENTATIONS = {
    "raw": SurfaceInfo("Raw gaze and head", "", "released stream", kind="sequence"),
    "engineered": SurfaceInfo("Engineered features", "", "released stream", kind="sequence"),
    "heatmap": SurfaceInfo("Heatmaps", "", "released stream", kind="sequence"),
}
ACTION_EMBEDDINGS = {
    f"{name}_embedding": SurfaceInfo(f"Action embedding, {name}", "", "shipped by an app")
    for name in REPRESENTATIONS
}

LOGGED = "logged"
# A stream as its file holds it. A table of a user's may have this name in the lensless study too.
AS_LOGGED = {LOGGED: SurfaceInfo("As logged", "", "device log", kind="sequence")}

STREAMS = AS_LOGGED | REPRESENTATIONS | ACTION_EMBEDDINGS
SURFACES = LENSLESS | CONTROLS | STREAMS
# By study, what an attacker can work out from a surface. Attacks on that count against it too.
GIVES_AWAY = {
    "lensless": {"lensless": ["reconstruction"]},
    "streams": {LOGGED: ["raw", "engineered", "heatmap"], "raw": ["engineered", "heatmap"]},
}


def surface_info(name: str) -> SurfaceInfo:
    """A name that the catalogue lacks is a user's own."""
    return SURFACES.get(name, SurfaceInfo(name, "", "your own"))


def derived_from(study: str, surface: str) -> list[str]:
    """The surface, and those that an attacker can work out from it."""
    return [surface, *GIVES_AWAY[study].get(surface, [])]


def describe_surface(name: str) -> dict[str, str]:
    """The metadata of a stored surface."""
    info = surface_info(name)
    return {"surface": name, "kind": info.kind, "boundary": info.boundary}
