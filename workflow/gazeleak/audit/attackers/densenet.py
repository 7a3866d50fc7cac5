"""A learned attacker of streams, after Eye Know You Too (Lohr and Komogortsev, 2022).

A dilated DenseNet embeds velocities, and is trained on the enrolment and the background with the
multi-similarity loss (Wang et al., 2019) and a little cross-entropy.
"""

import numpy as np
import torch
from torch import nn

from gazeleak import draws
from gazeleak.arrays import Array, FloatArray, IntArray
from gazeleak.audit.attackers.discriminant import match
from gazeleak.audit.attackers.known import Fitted, Known, Seen
from gazeleak.config.schema.audit import DenseNetSettings
from gazeleak.training.loop import Stopping, Task, train

KERNEL = 3
DILATIONS = 7  # powers of two, after which they start again
CROSS_ENTROPY = 0.1  # its weight beside the metric loss
ALPHA, BETA, MARGIN = 2.0, 50.0, 0.5  # of the multi-similarity loss
SHRINKAGE = 0.5
AT_ONCE = 64


class DenseNet(nn.Module):
    """Each layer reads the input and the output of every layer before it."""

    def __init__(self, channels: int, settings: DenseNetSettings) -> None:
        super().__init__()
        self.layers = nn.ModuleList()
        for depth in range(settings.layers):
            width, dilation = channels + depth * settings.growth, 2 ** (depth % DILATIONS)
            convolution = nn.Conv1d(
                width, settings.growth, KERNEL, 1, dilation, dilation, bias=False
            )
            activation = [nn.BatchNorm1d(width), nn.ReLU()] if depth else []
            self.layers.append(nn.Sequential(*activation, convolution))
        width = channels + settings.layers * settings.growth
        self.activation = nn.Sequential(nn.BatchNorm1d(width), nn.ReLU())
        self.embed = nn.Linear(width, settings.embedding)

    def forward(self, steps: torch.Tensor) -> torch.Tensor:
        """(n, channels, steps) to (n, embedding)."""
        for layer in self.layers:
            steps = torch.cat([steps, layer(steps)], dim=1)
        embeddings: torch.Tensor = self.embed(self.activation(steps).mean(dim=2))
        return embeddings


def multi_similarity(embeddings: torch.Tensor, people: torch.Tensor) -> torch.Tensor:
    """This loss pulls a person's embeddings together, and pushes the nearest strangers' away."""
    unit = nn.functional.normalize(embeddings.float())
    excess, is_same = unit @ unit.T - MARGIN, people[:, None] == people
    is_partner = is_same & ~torch.eye(len(people), dtype=torch.bool, device=people.device)

    def soft_maximum(values: torch.Tensor, counted: torch.Tensor) -> torch.Tensor:
        return nn.functional.pad(values.masked_fill(~counted, -torch.inf), (0, 1)).logsumexp(dim=1)

    pull = soft_maximum(-ALPHA * excess, is_partner) / ALPHA
    return (pull + soft_maximum(BETA * excess, ~is_same) / BETA).mean()


def fit_densenet(known: Known, name: str) -> Fitted | None:
    enrolled, others, plan = known.enrolled, known.background, known.plan
    if enrolled.seen.traces is None:
        return None
    traces, people = enrolled.seen.traces, enrolled.people
    if others is not None and others.seen.traces is not None:
        traces = np.concatenate([traces, others.seen.traces])
        people = np.append(people, known.n_people + others.people)
    steps = np.abs(
        np.concatenate([np.diff(trace, axis=0) for trace in traces[:: 1 + len(traces) // 500]])
    )
    usual = np.array([np.median(own[own > 0]) if np.any(own > 0) else 1.0 for own in steps.T])
    settings = plan.settings.densenet
    torch.manual_seed(draws.integer_seed(plan.seeds[0], name))
    net = DenseNet(len(usual) + 1, settings).to(plan.device)
    _train(net, [_velocities(trace, usual) for trace in traces], people, known)

    @torch.no_grad()
    def embed(seen: Seen) -> FloatArray:
        assert seen.traces is not None
        inputs = [_velocities(trace, usual) for trace in seen.traces]
        lengths = np.array([each.shape[1] for each in inputs])
        embeddings = np.empty((len(inputs), settings.embedding), np.float32)
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            for batch in np.array_split(rows, -(-len(rows) // AT_ONCE)):
                stacked = torch.stack([inputs[row] for row in batch]).to(plan.device)
                embeddings[batch] = net(stacked).cpu().numpy()
        return embeddings

    matcher = match(embed(enrolled.seen), enrolled.people, SHRINKAGE)
    return Fitted(lambda seen: matcher(embed(seen)))


def _velocities(trace: FloatArray, usual: Array) -> torch.Tensor:
    """(channels + 1, steps): compressed as `convolutions` does, then a flag for missing steps."""
    steps = np.arcsinh(np.diff(trace, axis=0) / usual) / 2
    inputs = np.column_stack([np.nan_to_num(steps), np.isnan(steps[:, 0])])
    return torch.from_numpy(np.ascontiguousarray(inputs.T, dtype=np.float32))


def _train(net: DenseNet, inputs: list[torch.Tensor], people: IntArray, known: Known) -> None:
    plan, settings = known.plan, known.plan.settings.densenet
    length = min(settings.crop, int(np.median([each.shape[1] for each in inputs])))
    own_rows = [np.flatnonzero(people == person) for person in range(people.max() + 1)]
    width = settings.embedding
    head = nn.Sequential(nn.BatchNorm1d(width), nn.ReLU(), nn.Linear(width, len(own_rows)))

    def draw(count: int) -> int:
        return int(torch.randint(count, ()))

    def crop(steps: torch.Tensor) -> torch.Tensor:
        steps = steps.repeat(1, -(-length // steps.shape[1]))
        start = draw(steps.shape[1] - length + 1)
        return steps[:, start : start + length]

    def loss(rows: IntArray) -> torch.Tensor:
        """Each segment comes with another of its person, or a large gallery would give no pairs."""
        partners = [own_rows[person][draw(len(own_rows[person]))] for person in people[rows]]
        both = np.append(rows, partners)
        embeddings = net(torch.stack([crop(inputs[row]) for row in both]).to(plan.device))
        labels = torch.from_numpy(people[both]).to(plan.device)
        named = nn.functional.cross_entropy(head(embeddings), labels)
        return multi_similarity(embeddings, labels) + CROSS_ENTROPY * named

    rows, model = np.arange(len(inputs)), nn.ModuleList([net, head.to(plan.device)])
    # The last epoch is kept, so the rows that stand in for validation only feed the log.
    task = Task("densenet", model, loss, rows, rows[:: 1 + len(rows) // AT_ONCE])
    train(task, settings.train, plan.seeds[0], plan.checkpoint("densenet"), Stopping(False))
