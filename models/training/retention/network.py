"""The retention network: a molecule's vector, read in the light of a method."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from elute.models.retention.conditions import COLUMN_CODE, COLUMN_PARAMETERS, DECISIVE, METHOD_FEATURES, TRAITS
from elute.models.training.encoder import Encoder, EncoderShape, pool

CONDITION_WIDTH = 48
REFERENCES = 128
_LOGISTIC_DEVIATION = 1.81  # per unit of its scale


@dataclass(frozen=True)
class Shape:
    encoder: EncoderShape
    molecule: int
    head: int
    least_scale: float = 0.012  # without a floor, compounds that it knows by heart would take all its attention


class RetentionNetwork(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.encoder = Encoder(shape.encoder)
        self.dropout = nn.Dropout(shape.encoder.dropout)
        self.molecule_hidden = nn.Linear(2 * shape.encoder.width, shape.molecule)
        self.molecule = nn.Linear(shape.molecule + 2 * shape.encoder.width, 2 * shape.head)
        self.column = nn.Linear(COLUMN_PARAMETERS, COLUMN_CODE, bias=False)
        self.method = nn.Linear(METHOD_FEATURES + COLUMN_CODE, CONDITION_WIDTH)
        self.weights = nn.Linear(CONDITION_WIDTH, 3 * shape.head)
        self.hidden = nn.Linear(shape.head, shape.head)
        self.out = nn.Linear(2 * shape.head, 3 + TRAITS)
        # Turns the traits into independent ways in which laboratories differ, each of unit variance.
        self.mixing = nn.Buffer(torch.eye(TRAITS))
        # Some molecules' vectors, and the mean of the reversed-phase methods' features and columns' codes.
        self.references = nn.Buffer(torch.randn(REFERENCES, 2 * shape.head))
        self.usual = nn.Buffer(torch.zeros(METHOD_FEATURES + COLUMN_CODE))
        self.decisive = nn.Buffer(torch.tensor(DECISIVE, dtype=torch.float32))

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        """For one method: [structure, (index, its standard deviation, traits...)]."""
        code = inputs["column_code"] + self.encode_column(inputs["column_parameters"])
        condition = self.condition(inputs["method"], code)
        index, scale, doubt, traits = self.read(self.describe(inputs), condition[None])
        is_reversed_phase = inputs["method"][0]  # HILIC phases really do differ in strength
        index = torch.lerp(index, self._on_usual_scale(index, inputs["method"], condition), is_reversed_phase)
        spread = ((_LOGISTIC_DEVIATION * scale) ** 2 + (2 * doubt) ** 2).sqrt()
        return torch.cat([index, spread, traits[:, 0] @ self.mixing], 1)

    def _on_usual_scale(self, index: Tensor, method: Tensor, condition: Tensor) -> Tensor:
        """A method's details may change the order, but not the mean and width of the references' indices.

        In training those details also give away the laboratory, and so its tubing; on a new one they mislead.
        """
        features, code = self.usual[:METHOD_FEATURES], self.usual[METHOD_FEATURES:]
        plain = self.condition(torch.lerp(features, method, self.decisive), code)
        both = self.read(self.references, torch.stack([condition, plain])[None])[0]
        retained = torch.sigmoid(20 * both[:, 1])
        means = retained @ both / retained.sum()
        widths = (retained @ (both - means) ** 2).sqrt() + 1e-6
        return (index - means[0]) * widths[1] / widths[0] + means[1]

    def describe(self, inputs: dict[str, Tensor]) -> Tensor:
        pooled = pool(self.encoder(inputs["atoms"], inputs["relations"], inputs["surroundings"]), inputs["atoms"])
        hidden = self.dropout(functional.silu(self.molecule_hidden(pooled)))
        return self.molecule(torch.cat([pooled, hidden], 1))  # type: ignore[no-any-return]

    def encode_column(self, parameters: Tensor) -> Tensor:
        return torch.tanh(self.column(parameters))

    def condition(self, method: Tensor, column_code: Tensor) -> Tensor:
        return self.method(torch.cat([method, 0.5 * column_code], -1))  # type: ignore[no-any-return]

    def read(self, molecules: Tensor, conditions: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """[structure, method]: the index, its error's logistic scale, an ensemble's deviation, and the traits."""
        linear, curved = molecules[:, None].chunk(2, 2)
        weight, gain, shift = self.weights(functional.silu(conditions)).chunk(3, -1)
        hidden = functional.silu(self.hidden(functional.silu(curved * (1 + gain) + shift)))
        out = self.out(torch.cat([linear * (1 + weight), hidden], 2))
        scale = self.shape.least_scale + 0.05 * functional.softplus(out[:, :, 1])
        doubt = 0.002 + 0.02 * functional.softplus(out[:, :, 2])
        return 0.3 + 0.3 * out[:, :, 0], scale, doubt, 0.05 * torch.tanh(out[:, :, 3:])
