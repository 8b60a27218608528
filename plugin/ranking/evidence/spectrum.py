"""The likelihood of the measured peaks under each candidate's predicted spectrum."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from elute.arrays import Floats, Ints
from elute.chem.collisions import Collision, parse_collision
from elute.interfaces import Evidence, SpectrumPredictor
from elute.libraries.building import spectrum_predictor
from elute.notes import say
from elute.ranking.lists import Lists
from elute.ranking.measuring import chunk_of, owners
from elute.ranking.records import Batch, Finding, Measured, Standings, Task
from elute.ranking.spectra.energies import FACTORS, energy_grid, feature_collision
from elute.ranking.spectra.mass_error import MassError, fit_mass_error
from elute.ranking.spectra.matching import match
from elute.ranking.spectra.mirrors import Mirror, mirror
from elute.ranking.spectra.peaks import Peaks, scored_peaks
from elute.ranking.spectra.terms import SUPPORT_TERMS, TERMS, overlap_and_terms, support_terms
from elute.records.spectra import PredictedSpectra
from elute.records.studies import Feature, Study
from elute.registry import Choice

_PILOT_FEATURES, _PILOT_CANDIDATES, _PILOT_PEAKS = 100, 300, 150
_UNIT_RESOLUTION_PPM = 100
ENERGY_PRIOR = np.array([0.1, 0.2, 0.4, 0.2, 0.1])  # over `FACTORS`
_ENERGY_PRIOR_FEATURES = 10


def _peaks(features: list[Feature]) -> list[Peaks | None]:
    by_feature = {feature: scored_peaks(feature.spectra, feature.precursor_mz) for feature in set(features)}
    return [by_feature[feature] for feature in features]


def _pilot_rows(study: Study) -> Ints:
    """A few candidates from features across the run: the best by their score, else an arbitrary fixed few."""
    features = sorted((one for one in study.features if one.spectra and len(one.rows)), key=lambda one: one.id)
    features = features[:: 1 + len(features) // _PILOT_FEATURES]
    texts, scores = study.candidates.structures, np.nan_to_num(study.candidates.scores, nan=-np.inf)
    each = min(10, _PILOT_CANDIDATES // len(features))

    def priority(row: int) -> tuple[float, int]:
        return -scores[row], zlib.crc32(texts[row].encode(errors="replace"))

    return np.array([row for feature in features for row in sorted(feature.rows.tolist(), key=priority)[:each]])


def over_energies(by_energy: Floats, lists: Lists, log_odds: Floats) -> tuple[Floats, Floats]:
    """Log likelihoods [candidate, energy] averaged over the energies that suit the run, and those energies' shares."""
    best = by_energy.max(1)
    relative, shares = np.exp(by_energy - best[:, None]), ENERGY_PRIOR
    for _ in range(4):
        mean = relative @ shares
        votes = np.nan_to_num(lists.shares(log_odds + best + np.log(mean)) / mean) @ np.nan_to_num(relative) * shares
        shares = (votes + _ENERGY_PRIOR_FEATURES * ENERGY_PRIOR) / (votes.sum() + _ENERGY_PRIOR_FEATURES)
    return best + np.log(relative @ shares), shares


class Spectrum(Evidence):
    def prepare(self, task: Task) -> Evidence | None:
        study, options = task.study, task.options
        spectra = [one for feature in study.features if len(feature.rows) for one in feature.spectra if len(one.mz)]
        if not spectra:
            say("no candidate has an MS2 spectrum, so fragments are left out of the ranking; give them with --spectra")
            return None
        unfitted = SpectrumLikelihood(
            spectrum_predictor(options),
            parse_collision(options.collision_energy, options.instrument),
            task.weights.spectrum,
            lowest_mz=min(float(one.mz[0]) for one in spectra),
        )
        pilot = chunk_of(study, _pilot_rows(study), owners(study))
        return unfitted.fitted_to(pilot.batch(*pilot.parsed()))


@dataclass(frozen=True, eq=False)
class SpectrumLikelihood(Evidence):
    predictor: Choice[SpectrumPredictor]
    collision: Collision  # in place of the file's
    weights: Mapping[str, float]
    lowest_mz: float
    error: MassError = field(default_factory=MassError)
    energy: int = FACTORS.index(1.0)  # the place in the grid that suits the run best

    def predict(self, batch: Batch, rows: list[int], most_peaks: int | None = None) -> tuple[PredictedSpectra, Ints]:
        """The spectra of these rows over the grid of energies, each different one once; and each row's place there."""
        features = {batch.features[row] for row in rows}
        collisions = {feature: feature_collision(feature.spectra, self.collision) for feature in features}
        cases = [(batch.structures.keys[row], batch.ions[row].adduct, collisions[batch.features[row]]) for row in rows]
        row_of = dict(zip(cases, rows, strict=True))
        place = {case: at for at, case in enumerate(row_of)}
        predicted = self.predictor.load().predict(
            batch.structures.take(list(row_of.values())),
            [adduct for _, adduct, _ in row_of if adduct],
            [energy_grid(collision) for _, _, collision in row_of],
            most_peaks,
        )
        return predicted, np.array([place[case] for case in cases], int)

    def _scorable(self, batch: Batch) -> dict[int, Peaks]:
        return {
            row: peaks
            for row, peaks in enumerate(_peaks(batch.features))
            if peaks and batch.ions[row].adduct and not batch.structures.labelled[row]
        }

    def fitted_to(self, pilot: Batch) -> SpectrumLikelihood:
        """With the mass error that these candidates' features show."""
        scorable = self._scorable(pilot)
        if not scorable:
            return self
        predicted, which = self.predict(pilot, list(scorable), _PILOT_PEAKS)
        chance = np.sqrt(predicted.intensity.mean(1)) + 1e-9
        pooled: dict[Peaks, list[int]] = {}
        for peaks, at in zip(scorable.values(), which.tolist(), strict=True):
            pooled.setdefault(peaks, []).extend(range(predicted.start[at], predicted.start[at + 1]))
        error = fit_mass_error([(peaks, predicted.mz[at], chance[at]) for peaks, at in pooled.items()])
        if error.width_ppm > _UNIT_RESOLUTION_PPM:
            say("the fragments' masses are not accurate, so the spectra say less than elute's probabilities assume")
        return replace(self, error=error)

    def measure(self, batch: Batch) -> Measured:
        terms = np.full((len(batch.ions), len(FACTORS), len(TERMS)), np.nan, np.float32)
        overlap, peaks = np.full(terms.shape[:2], np.nan, np.float32), np.zeros(len(terms), np.float32)
        remarks = np.full(len(batch.ions), "", object)
        remarks[[bool(feature.spectra) for feature in batch.features] & ~batch.structures.labelled] = (
            "the spectrum has no fragments"
        )
        if scorable := self._scorable(batch):
            rows = list(scorable)
            predicted, which = self.predict(batch, rows)
            ion_mz = np.array([batch.ions[row].mz for row in rows])
            matches = match(predicted, which, ion_mz, list(scorable.values()), self.error, self.lowest_mz)
            overlap[rows], terms[rows] = overlap_and_terms(matches, self.error)
            peaks[rows] = matches.is_fragment.sum(1)
            unpredicted = np.compress(np.diff(predicted.start)[which] == 0, rows)
            overlap[unpredicted] = terms[unpredicted] = np.nan
            remarks[rows] = [predicted.remarks[at] for at in which.tolist()]
        return {"terms": terms, "overlap": overlap.max(1), "peaks": peaks, "remarks": remarks}

    def weigh(self, measured: Measured, standings: Standings) -> Finding:
        by_energy = measured["terms"] @ np.array([self.weights[term] for term in TERMS])
        log_ratio, shares = over_energies(by_energy, standings.lists, standings.log_odds)
        columns = {"spectrum_overlap": measured["overlap"].astype(float).round(3)}
        fitted = {"energy_factor": float(np.exp(shares @ np.log(FACTORS))), **vars(self.error)}
        support = support_terms(measured["overlap"], measured["peaks"]) @ [self.weights[x] for x in SUPPORT_TERMS]
        at_best_energy = replace(self, energy=int(shares.argmax()))
        return Finding(log_ratio, columns, measured["remarks"], fitted, at_best_energy, support)

    def mirrors(self, batch: Batch, most_peaks: int) -> list[Mirror]:
        """For candidates that were all scored."""
        scorable = self._scorable(batch)
        predicted, which = self.predict(batch, list(scorable))
        return [
            mirror(peaks, self.error, predicted, at, self.energy, most_peaks)
            for peaks, at in zip(scorable.values(), which.tolist(), strict=True)
        ]
