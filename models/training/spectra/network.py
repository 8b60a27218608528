"""The spectrum network: atoms, then pieces, then fragments, then ions. The collision enters last, so more are free."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from elute.models.spectra.conditions import COLLISION_FEATURES
from elute.models.spectra.features import FRAGMENT_FEATURES, ION_FEATURES, MOLECULE_FEATURES, PIECE_FEATURES
from elute.models.spectra.ions import LINKS
from elute.models.spectra.precursors import SHIFTS
from elute.models.training.encoder import ATOM_AXES, Encoder, EncoderShape, drop_rows, look_up, look_up_within, pool

AXES = ATOM_AXES | {
    "molecule": ("structure",),
    "piece_atoms": ("structure", "piece", "", "atom"),
    "pieces": ("structure", "piece"),
    "fragment_pieces": ("structure", "", "fragment"),
    "fragments": ("structure", "fragment"),
    "explanations": ("structure", "", "ion"),
    "entries": ("structure", "ion"),
    "links": ("structure", "ion"),
    "ions": ("structure", "ion"),
    "collisions": ("structure", "collision"),
}
_SITES = 8  # soft choices of one atom, such as the one that holds the proton
_RESPONSES = 12  # curves of an ion's abundance over collisions
_CONDITION_WIDTH = 64


@dataclass(frozen=True)
class Shape:
    encoder: EncoderShape
    atom: int
    fragment: int
    explanation: int
    entry: int
    ion: int
    link: int
    entry_dropout: float = 0.3


class SpectrumNetwork(nn.Module):
    def __init__(self, shape: Shape, entries: int) -> None:
        super().__init__()
        self.shape = shape
        width, molecule = shape.encoder.width, 2 * shape.encoder.width
        self.adduct = nn.Linear(MOLECULE_FEATURES, width)
        self.encoder = Encoder(shape.encoder)
        self.dropout = nn.Dropout(shape.encoder.dropout)
        self.molecule = nn.Linear(molecule + MOLECULE_FEATURES, molecule)
        self.contexts = [shape.fragment, shape.fragment, 2 * shape.entry, shape.ion, _CONDITION_WIDTH]
        self.context = nn.Linear(molecule, sum(self.contexts))
        self.atom = nn.Linear(width, shape.atom - _SITES)
        self.sites = nn.Linear(width, _SITES)
        self.piece_hidden = nn.Linear(3 * shape.atom + PIECE_FEATURES, shape.fragment)
        self.piece = nn.Linear(shape.fragment + shape.atom, shape.fragment)
        self.fragment_formula = nn.Linear(FRAGMENT_FEATURES, shape.fragment)
        self.fragment_hidden = nn.Linear(shape.fragment, shape.fragment)
        self.explanation = nn.Linear(shape.fragment, SHIFTS * shape.explanation)
        self.vocabulary = nn.Parameter(torch.zeros(entries, shape.entry))
        self.ion_hidden = nn.Linear(ION_FEATURES + shape.explanation + 2 * shape.entry, shape.ion)
        self.link = nn.Linear(shape.ion, shape.link)
        self.ion = nn.Linear(shape.ion + LINKS * shape.link + shape.explanation, shape.ion)
        self.response = nn.Linear(shape.ion, _RESPONSES)
        self.direct = nn.Linear(shape.explanation, _RESPONSES, bias=False)
        self.collision = nn.Linear(COLLISION_FEATURES, _CONDITION_WIDTH)
        self.condition = nn.Linear(_CONDITION_WIDTH, _CONDITION_WIDTH)
        self.curves = nn.Linear(_CONDITION_WIDTH, _RESPONSES + 2)

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        """Intensities, [structure, collision, ion]."""
        return intensities(*self.log_shares(inputs), inputs["ions"])

    def log_shares(self, inputs: dict[str, Tensor], laboratory: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Each ion's share of the square-root intensity, and the logarithm of a factor for the precursor's intensity.

        Squaring uncertain shares undervalues the fragments against the precursor; the factor makes up for that.
        """
        atoms, ions = inputs["atoms"], inputs["ions"]
        states = self.encoder(atoms, inputs["relations"], inputs["surroundings"], self.adduct(inputs["molecule"]))
        molecule = functional.silu(self.molecule(torch.cat([pool(states, atoms), inputs["molecule"]], 1)))
        contexts = self.context(self.dropout(molecule))[:, None].split(self.contexts, 2)
        evidence = self._fragment_evidence(inputs, states, *contexts[:2])

        entries = drop_rows(look_up(self.vocabulary, inputs["entries"]), self.shape.entry_dropout, self.training)
        described = torch.cat([ions, evidence, entries.flatten(2) * (1 + contexts[2])], 2)
        hidden = functional.relu(self.ion_hidden(described) + contexts[3])
        linked = look_up_within(self.link(hidden), inputs["links"]).flatten(2)
        hidden = functional.relu(self.ion(torch.cat([hidden, linked, evidence], 2)))
        responses = self.response(hidden) + self.direct(evidence)

        condition = self.collision(inputs["collisions"]) + contexts[4]
        condition = functional.silu(condition if laboratory is None else condition + laboratory)
        curves, survival, factor = self.curves(functional.silu(self.condition(condition))).split([_RESPONSES, 1, 1], 2)
        logits = (curves + 1 / _RESPONSES**0.5) @ responses.transpose(1, 2)
        logits = logits + survival * ions[:, None, :, 1] + 1e4 * (ions[:, None, :, 0] - 1)
        return logits.log_softmax(2), factor

    def _fragment_evidence(self, inputs: dict[str, Tensor], states: Tensor, for_piece: Tensor, whole: Tensor) -> Tensor:
        """[structure, ion, channel]: the logarithm of the summed weights of the fragments that explain each ion."""
        sites = (self.sites(states) + 1e4 * (inputs["atoms"][:, :, :1] - 1)).softmax(1)
        atoms = torch.cat([self.atom(states), 4 * sites], 2)
        count, pieces = inputs["piece_atoms"].shape[:2]
        sums = (inputs["piece_atoms"].flatten(1, 2) @ atoms).reshape(count, pieces, -1)
        held = sums[:, :, : self.shape.atom] / 4
        described = torch.cat([held, sums[:, :, self.shape.atom :], inputs["pieces"]], 2)
        hidden = self.dropout(functional.silu(self.piece_hidden(described) + for_piece))
        lost = look_up_within(self.piece(torch.cat([hidden, held], 2)), inputs["fragment_pieces"]).sum(1)
        hidden = functional.relu(lost + self.fragment_formula(inputs["fragments"]) + whole)
        weights = self.explanation(functional.relu(self.fragment_hidden(hidden))).clamp(-12, 12).exp()
        weights = weights.reshape(count, -1, self.shape.explanation)
        return look_up_within(weights, inputs["explanations"]).sum(1).log()


def intensities(log_shares: Tensor, log_factor: Tensor, ions: Tensor) -> Tensor:
    return (2 * log_shares + log_factor * ions[:, None, :, 1]).softmax(2)
