"""The graph encoder that both networks start with."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from elute.models.atoms import ATOM_FEATURES, ENVIRONMENTS, RELATIONS

# The axes of its inputs that vary from batch to batch.
ATOM_AXES: dict[str, tuple[str, ...]] = {
    "atoms": ("structure", "atom"),
    "relations": ("structure", "atom", "", "atom"),
    "surroundings": ("structure", "", "atom"),
}


@dataclass(frozen=True)
class EncoderShape:
    width: int
    message: int
    hidden: int
    layers: int
    surroundings: int = 0  # width of the table of hashed environments; 0 for none
    dropout: float = 0.0


def look_up(table: Tensor, indices: Tensor) -> Tensor:
    """Rows of `table`. Unlike an embedding layer, its gradient needs no sorting."""
    return table.index_select(0, indices.flatten()).reshape(*indices.shape, table.shape[1])


def look_up_within(tables: Tensor, indices: Tensor) -> Tensor:
    """For each structure, rows of its own table. `tables` is [structure, row, feature]."""
    first = torch.arange(tables.shape[0], device=tables.device, dtype=indices.dtype) * tables.shape[1]
    return look_up(tables.flatten(0, 1), indices + first[:, None, None])


def drop_rows(values: Tensor, share: float, is_training: bool) -> Tensor:
    """In training, hide this share of the last axis's vectors. The rest keep their scale: hidden means unknown."""
    return values * (torch.rand_like(values[..., :1]) >= share) if is_training and share else values


class _Layer(nn.Module):
    def __init__(self, shape: EncoderShape) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(shape.width)
        self.message = nn.Linear(shape.width, shape.message)
        self.hidden = nn.Linear(shape.width + RELATIONS * shape.message, shape.hidden)
        self.dropout = nn.Dropout(shape.dropout)
        self.update = nn.Linear(shape.hidden, shape.width)

    def forward(self, states: Tensor, relations: Tensor) -> Tensor:
        own = self.norm(states)
        heard = relations @ self.message(own).reshape(relations.shape[0], -1, self.message.out_features)
        both = torch.cat([own, heard.reshape(-1, RELATIONS * self.message.out_features)], 1)
        return states + self.update(self.dropout(functional.silu(self.hidden(both))))  # type: ignore[no-any-return]


class Encoder(nn.Module):
    """Each atom hears from its neighbours, from atoms two and three bonds away, and from the whole molecule."""

    def __init__(self, shape: EncoderShape) -> None:
        super().__init__()
        self.surroundings = nn.Parameter(torch.zeros(ENVIRONMENTS, shape.surroundings)) if shape.surroundings else None
        self.embed = nn.Linear(ATOM_FEATURES + shape.surroundings, shape.width)
        self.layers = nn.ModuleList(_Layer(shape) for _ in range(shape.layers))
        self.norm = nn.LayerNorm(shape.width)

    def forward(self, atoms: Tensor, relations: Tensor, surroundings: Tensor, context: Tensor | None = None) -> Tensor:
        """[structure, atom, width]. `context` is added to every atom of its structure."""
        if self.surroundings is not None:
            known = drop_rows(look_up(self.surroundings, surroundings), 0.3, self.training).sum(1)
            atoms = torch.cat([atoms, drop_rows(known.flatten(1), 0.3, self.training).reshape(known.shape)], 2)
        states = self.embed(atoms) if context is None else self.embed(atoms) + context[:, None]
        flat, relations = states.flatten(0, 1), relations.flatten(1, 2)
        for layer in self.layers:
            flat = layer(flat, relations)
        return self.norm(flat).reshape(states.shape)  # type: ignore[no-any-return]


def pool(states: Tensor, atoms: Tensor) -> Tensor:
    """A molecule's vector: the mean of its atoms' states, and their scaled sum."""
    present = atoms[:, None, :, 0]
    weights = torch.cat([present / present.sum(2, keepdim=True), present / 24], 1)
    return (weights @ states).flatten(1)
