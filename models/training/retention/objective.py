"""What the retention network learns from: ordinal regression on each system, and an ensemble's predictions.

Each system has its own monotone warp of the physical scale and its own weights on the traits, both shrunk towards
none. They absorb what its method does not say, and stay out of the network.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from elute.arrays import Floats
from elute.models.retention.conditions import COLUMN_CODE, COLUMN_PARAMETERS, MODE_AND_PH_FEATURES, TRAITS
from elute.models.training.encoder import drop_rows, look_up
from elute.models.training.loop import Objective
from elute.models.training.precision import quick_products
from elute.models.training.retention.data import RetentionData
from elute.models.training.retention.network import CONDITION_WIDTH, REFERENCES, RetentionNetwork
from elute.models.training.retention.observations import Observations
from elute.models.training.sampling import Bucket, Inputs, Sampler, joined

_SYSTEMS_PER_DRAW = 12
_TAUGHT_SYSTEMS = 48
_ALTERED_SHARE, _USUAL_CHANGE = 0.15, 0.05  # of a method's details; of the index
_LOG_OUTLIER = -7.5  # a few in a hundred values are anywhere


@dataclass(frozen=True)
class Tuning:
    auxiliary_share: float = 0.5
    flattening: float = 0.7  # a compound is drawn in proportion to this power of its weight
    method_noise: float = 0.1
    bare_share: float = 0.3  # of the loss, without the system's own effects
    shrinkage: float = 1.0
    physics: float = 0.1
    warp_pace: float = 1.0  # how fast the warps learn, beside the network
    steadiness: float = 0.03  # the cost of a method's details changing the index
    measured_share: float = 0.35  # of a student's batch
    taught_weight: float = 1.0


class RetentionObjective(Objective):
    def __init__(
        self,
        network: RetentionNetwork,
        data: RetentionData,
        buckets: dict[int, Bucket],
        known_codes: Mapping[str, Floats],
        tuning: Tuning = Tuning(),
    ) -> None:
        """`known_codes` are those of the model that is being fine-tuned."""
        super().__init__()
        self.network, self.tuning = network, tuning
        self.taught: Sampler | None = None
        seen, systems = Observations.of(data, tuning.auxiliary_share), data.systems
        row_weights = np.bincount(seen.rows, seen.weights, len(data.structures))
        self.sampler = Sampler(buckets, row_weights**tuning.flattening, seen.rows, seen.weights)
        self.shares = self.sampler.shares

        self.column_names = ["", *sorted(data.columns.keys() | known_codes.keys())]
        new_columns = {name: values for name, values in data.columns.items() if name not in known_codes}
        laboratories = np.unique([system.laboratory for system in systems], return_inverse=True)[1]
        names = [system.method.column.name if system.method else "" for system in systems]
        self.systems, self.bounds = _fixed(seen.systems), _fixed(seen.bounds)
        self.knots, self.knot_trust = _fixed(seen.knots), _fixed(seen.knot_trust)
        self.features = _fixed([system.features for system in systems])
        self.sizes = _fixed([[float(len(system.rows))] for system in systems])
        self.is_auxiliary = _fixed([[float(system.method is None)] for system in systems])
        self.system_weights = _fixed(np.bincount(seen.systems, seen.weights) * [bool(one.method) for one in systems])
        self.laboratories, self.columns = _fixed(laboratories), _fixed([self.column_names.index(one) for one in names])
        self.known_codes = _fixed([known_codes.get(name, np.zeros(COLUMN_CODE)) for name in self.column_names])
        self.column_parameters = _fixed(
            [new_columns.get(name, np.zeros(COLUMN_PARAMETERS)) for name in self.column_names]
        )

        self.column_habits = nn.Parameter(torch.zeros(len(self.column_names), COLUMN_CODE))
        self.auxiliary_conditions = nn.Parameter(torch.zeros(len(systems), CONDITION_WIDTH))
        self.system_effects = nn.Parameter(torch.zeros(len(systems), TRAITS))
        self.laboratory_effects = nn.Parameter(torch.zeros(int(laboratories.max()) + 1, TRAITS))
        self.warps = nn.Parameter(torch.zeros(seen.knots.shape))  # an offset, then each segment's log stretch
        self.noise = nn.Parameter(torch.zeros(len(systems), 1))
        self.to(next(iter(buckets.values())).rows.device)

    def column_codes(self, columns: Tensor) -> Tensor:
        """In training, parts are hidden at random: users' columns are often known only in part."""
        parameters = drop_rows(
            self.column_parameters[columns].reshape(*columns.shape, 2, -1), 0.15, self.training
        ).flatten(-2)
        habits = drop_rows(look_up(self.column_habits, columns) * (columns > 0)[..., None], 0.5, self.training)
        return drop_rows(
            self.known_codes[columns] + self.network.encode_column(parameters) + habits, 0.15, self.training
        )

    def conditions(self, systems: Tensor, is_noisy: bool = False) -> Tensor:
        features = self.features[systems]
        if is_noisy:
            features = features + self.tuning.method_noise * torch.randn_like(features) * (features != 0)
        own = 5 * look_up(self.auxiliary_conditions, systems) * self.is_auxiliary[systems]
        return self.network.condition(features, self.column_codes(self.columns[systems])) + own

    def effects(self, systems: Tensor) -> tuple[Tensor, Tensor]:
        """The weights on the traits: the system's own, and its laboratory's."""
        return 4 * look_up(self.system_effects, systems), 4 * look_up(
            self.laboratory_effects, self.laboratories[systems]
        )

    def loss(self, size: int, batch: int) -> Tensor:
        taught = self.taught if self.taught and size in self.taught.shares else None
        count = max(1, round(batch * self.tuning.measured_share)) if taught else batch
        rows, inputs = self.sampler.structures(size, count)
        if not taught:
            return self._measured_loss(self._describe(inputs), rows)
        lessons = taught.structures(size, batch - count)[1]
        molecules = self._describe(joined(inputs, lessons))
        index, _, doubt, _ = self.network.read(molecules[count:], self.conditions(lessons["systems"]))
        error = functional.smooth_l1_loss(index, lessons["index"], beta=0.02) / 0.025
        doubt_error = 0.3 * functional.l1_loss(doubt.log(), lessons["doubt"].log())
        return self._measured_loss(molecules[:count], rows) + self.tuning.taught_weight * (error + doubt_error)

    def _describe(self, inputs: Inputs) -> Tensor:
        with quick_products():
            return self.network.describe(inputs).float()

    def _measured_loss(self, molecules: Tensor, rows: Tensor) -> Tensor:
        drawn = self.sampler.observations(rows, _SYSTEMS_PER_DRAW)
        systems = self.systems[drawn]
        index, scale, _, traits = self.network.read(molecules, self.conditions(systems, is_noisy=True))
        bounds, warp_cost = self._warped(self.bounds[drawn], systems)
        own, shared = self.effects(systems)
        noise = look_up(self.noise, systems)[..., 0]
        adjusted = _surprise(bounds, index + (traits * (own + shared)).sum(2), scale * (noise - 0.2).exp())
        bare = _surprise(bounds, index, scale * noise.exp())
        prior = self.tuning.shrinkage * (own**2 + 0.3 * shared**2).sum(2) / self.sizes[systems][..., 0] + noise**2
        fit = (torch.lerp(adjusted, bare, self.tuning.bare_share) + prior + warp_cost).mean()
        return fit + self.tuning.steadiness * self._unsteadiness(molecules)

    def _unsteadiness(self, molecules: Tensor) -> Tensor:
        """Few data sets use each additive or phase, and users combine them anew: each is presumed to change little."""
        systems = torch.randint(len(self.sizes), (len(molecules), 1), device=molecules.device)
        features = self.features[systems[:, 0]].reshape(len(molecules), 2, -1)
        fixed, details = features[..., :MODE_AND_PH_FEATURES], features[..., MODE_AND_PH_FEATURES:]
        flipped = torch.rand_like(details) * (details == 0) * fixed[..., :1]
        altered = torch.cat([fixed, torch.where(torch.rand_like(details) < _ALTERED_SHARE, flipped, details)], 2)
        methods, codes = torch.stack([features, altered], 1).flatten(2), self.column_codes(self.columns[systems])
        index = self.network.read(molecules, self.network.condition(methods, codes.expand(-1, 2, -1)))[0]
        return ((index.diff() / _USUAL_CHANGE) ** 2).mean()

    def _warped(self, bounds: Tensor, systems: Tensor) -> tuple[Tensor, Tensor]:
        knots, warps = self.knots[systems], self.tuning.warp_pace * look_up(self.warps, systems)
        widths, middle, log_stretch = knots.diff(), knots.shape[-1] // 2, 3 * warps[..., 1:]
        extra = log_stretch.exp() - 1
        moves = functional.pad((extra * widths).cumsum(-1), (1, 0))
        offset = 0.5 * warps[..., :1] - moves[..., middle, None]
        within = torch.minimum((bounds[..., None] - knots[..., None, :-1]).clamp(min=0), widths[..., None, :])
        departure = (self.knot_trust[systems] * torch.log1p(((moves + offset) / 0.04) ** 2)).sum(-1)
        roughness = (log_stretch.diff() ** 2).sum(-1) + 0.3 * (log_stretch**2).sum(-1)
        cost = self.tuning.physics * departure + 2 * roughness / self.sizes[systems][..., 0]
        return bounds + (within * extra[..., None, :]).sum(-1) + offset, cost

    @torch.no_grad()
    def learn_from(self, teachers: Sequence[RetentionObjective]) -> None:
        """Have the teachers predict every structure under methods drawn from the data."""
        buckets = {}
        for size, bucket in self.sampler.buckets.items():
            parts = []
            for rows, inputs in bucket.in_turn():
                systems = self.system_weights.multinomial(len(rows) * _TAUGHT_SYSTEMS, True).view(len(rows), -1)
                said = torch.stack(
                    [one.network.read(one.network.describe(inputs), one.conditions(systems))[0] for one in teachers]
                )
                parts.append({"systems": systems, "index": said.mean(0), "doubt": said.std(0, correction=0) + 0.002})
            buckets[size] = Bucket(bucket.rows, bucket.inputs | joined(*parts))
        weights = self.sampler.row_weights
        # Structures with few values or none are drawn too: that is where the ensemble knows more than the data.
        self.taught = Sampler(buckets, weights + 0.7 * weights.mean(), np.arange(len(weights)), np.ones(len(weights)))

    @torch.no_grad()
    def scale_traits(self) -> None:
        """To the variation that was seen between systems."""
        effects = sum(self.effects(torch.arange(len(self.sizes), device=self.sizes.device)), torch.zeros(()))
        weights = self.system_weights[:, None] / self.system_weights.sum()
        variances, directions = torch.linalg.eigh(((weights * effects).T @ effects).cpu())
        self.network.mixing.copy_((directions * variances.clamp(min=0).sqrt()).flip(1))

    @torch.no_grad()
    def set_references(self) -> None:
        """Compounds and methods like the data's."""
        drawn = [self.sampler.structures(size, round(share * REFERENCES) + 1)[1] for size, share in self.shares.items()]
        self.network.references.copy_(torch.cat(list(map(self.network.describe, drawn)))[:REFERENCES])
        weights = self.features[:, 0] * self.system_weights
        if weights.any():
            methods = torch.cat([self.features, self.column_codes(self.columns)], 1)
            self.network.usual.copy_(weights @ methods / weights.sum())

    @torch.no_grad()
    def codes_by_column(self) -> dict[str, Floats]:
        codes = self.column_codes(torch.arange(len(self.column_names), device=self.sizes.device)).cpu().numpy()
        return dict(zip(self.column_names[1:], codes[1:], strict=True))


def _fixed(values: object) -> Tensor:
    tensor = torch.from_numpy(np.array(values))
    return nn.Buffer(tensor.float() if tensor.is_floating_point() else tensor, persistent=False)


def _surprise(bounds: Tensor, index: Tensor, scale: Tensor) -> Tensor:
    """Minus the log-probability that a logistic variable falls between the bounds."""
    low, high = ((bounds - index[..., None]) / scale[..., None]).unbind(-1)
    inside = functional.logsigmoid(high) + functional.logsigmoid(-low) + torch.log(-torch.expm1(low - high - 1e-4))
    return -functional.softplus(inside - _LOG_OUTLIER)
