"""Finds each feature's spectra: by id where the precursor confirms it, else by m/z and time."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from elute.arrays import Ints
from elute.errors import InputError
from elute.io.spectra.blocks import RT_UNIT_OPTION
from elute.notes import say
from elute.records.spectra import Spectrum
from elute.records.studies import Candidates, Feature
from elute.studies.features import FAR_MIN, NEAR_MIN, NO_MS2, is_raw_scan, mz_tolerance, spectrum_features
from elute.studies.precursors import possible_precursors

_ROUGH_DA = 0.5  # for precursors that were rounded, or measured at unit resolution
_SAME_MIN = 0.02  # SIRIUS 6 rounds to whole seconds
_ALIASES = ("scans", "name", "title")
_SAMPLES = (1, 200)  # how many candidates are weighed: one nearly always settles it


def join(candidates: Candidates, features: list[Feature], spectra: list[Spectrum] | None) -> list[Feature]:
    """The features with their spectra, and then those that have no candidates."""
    own: dict[str, list[Spectrum]] = defaultdict(list)
    for spectrum in candidates.spectra:
        own[spectrum.id].append(spectrum)
    unclaimed: list[Feature] = []
    if spectra is not None:
        features, unclaimed = _Joiner(candidates, features, spectra).joined()
    for at, feature in enumerate(features):
        brought = [spectrum for spectrum in own.pop(feature.id, ()) if len(spectrum.mz)]
        if brought and not feature.spectra:
            note = "" if spectra is None else "the spectrum that came with the candidates was used"
            features[at] = _with(feature, spectrum_features(brought), note)
    if spectra is not None and (bare := [feature.id for feature in features if not feature.spectra]):
        say(f"{len(bare)} of {len(features)} features were joined to no spectrum (id {_examples(bare)})")

    listed = {feature.id for feature in unclaimed}
    unclaimed += spectrum_features([one for key, group in own.items() if key not in listed for one in group])
    if unclaimed:
        how_many = "1 feature has" if len(unclaimed) == 1 else f"{len(unclaimed)} features have"
        say(f"{how_many} no candidates (id {_examples([feature.id for feature in unclaimed])})")
    return features + [_remarked(feature, "it has no candidates") for feature in unclaimed]


def _examples(ids: Sequence[str]) -> str:
    return ", ".join(text[:40] for text in ids[:3]) + ", ..." * (len(ids) > 3)


def _remarked(feature: Feature, *remarks: str) -> Feature:
    return replace(feature, remark="; ".join(filter(None, dict.fromkeys((feature.remark, *remarks)))))


def _with(feature: Feature, measured: Sequence[Feature], remark: str = "") -> Feature:
    """The feature with the spectra of `measured`, which also give what it lacks."""
    first = measured[0]
    spectra = tuple(spectrum for one in measured for spectrum in one.spectra)
    # An isolation window is a rougher m/z than a feature's own; a list's is often rounded.
    is_rougher = math.isnan(first.precursor_mz) or any(map(is_raw_scan, spectra))
    mz = feature.precursor_mz if is_rougher and not math.isnan(feature.precursor_mz) else first.precursor_mz
    remarks = [remark, "" if spectra else NO_MS2]
    if feature.polarity * first.polarity < 0:
        say("the charge of some spectra disagrees with their candidates' adducts or masses, which were believed")
        remarks.append("its spectrum's charge disagrees with the candidates, which were believed")
        spectra = tuple(replace(spectrum, polarity=feature.polarity) for spectrum in spectra)
    if abs(feature.rt_min - first.rt_min) > FAR_MIN:
        remarks.append(f"its spectrum is from {first.rt_min:.2f} min, not {feature.rt_min:.2f}")
    rt_min = first.rt_min if math.isnan(feature.rt_min) else feature.rt_min
    polarity = feature.polarity or first.polarity
    return _remarked(replace(feature, precursor_mz=mz, polarity=polarity, rt_min=rt_min, spectra=spectra), *remarks)


def _key(name: str) -> str:
    """OpenMS puts e_ before an id, and spreadsheets put .0 behind it."""
    match = re.fullmatch(r"(?:[ef]_)?(\d+)(?:\.0)?", name)
    return match[1] if match else name


class _Joiner:
    def __init__(self, candidates: Candidates, features: list[Feature], spectra: list[Spectrum]) -> None:
        self.candidates, self.features = candidates, features
        scans = [spectrum for spectrum in spectra if is_raw_scan(spectrum)]
        self.measured = spectrum_features([spectrum for spectrum in spectra if not is_raw_scan(spectrum)])
        self.exported = len(self.measured)  # from here on they are raw scans, which have no feature ids
        # A feature with a time picks single scans; one without needs them grouped into peaks.
        if any(math.isnan(feature.rt_min) for feature in features):
            self.measured += spectrum_features(scans)
        self.first_single = len(self.measured)
        self.measured += [feature for scan in scans for feature in spectrum_features([scan])]
        mz = np.array([one.precursor_mz for one in self.measured])
        self.by_mz = np.argsort(mz)
        self.sorted_mz = mz[self.by_mz]
        self.rt_min = np.array([one.rt_min for one in self.measured])
        self.found: dict[int, list[int]] = {}  # by feature, its places in `measured`
        self.remarks: dict[int, list[str]] = defaultdict(list)

    def joined(self) -> tuple[list[Feature], list[Feature]]:
        """The features with their spectra, and the exported features that none claimed."""
        self._by_id()
        self._check_units()
        self._by_mass_and_time()
        features = []
        for at, feature in enumerate(self.features):
            if at in self.found:
                measured = [self.measured[place] for place in self.found[at]]
                if self._is_mislabelled_negative(feature, measured[0]):
                    feature = replace(feature, polarity=-1)
                feature = _with(feature, measured)
            features.append(_remarked(feature, *self.remarks[at]))
        claimed = {place for places in self.found.values() for place in places}
        return features, [self.measured[place] for place in range(self.exported) if place not in claimed]

    def _by_id(self) -> None:
        named: dict[str, list[int]] = defaultdict(list)
        aliased: dict[str, list[int]] = defaultdict(list)
        for place, one in enumerate(self.measured[: self.exported]):
            named[_key(one.spectra[0].id if one.spectra else one.id)].append(place)
            for alias in {spectrum.fields.get(key, "") for spectrum in one.spectra for key in _ALIASES} - {""}:
                aliased[alias].append(place)
        for at, feature in enumerate(self.features):
            verdicts: dict[int, bool | None] = {}
            for places in (named.get(_key(feature.id), []), aliased.get(_key(feature.id), [])):
                if all(verdict is False for verdict in verdicts.values()):
                    verdicts |= {place: self._confirms(feature, self.measured[place]) for place in places}
            fitting = [place for place, verdict in verdicts.items() if verdict is not False]
            if len(fitting) > 1:
                fitting = [place for place in fitting if self.measured[place].polarity * feature.polarity >= 0]
            if len(fitting) > 1 and not math.isnan(feature.rt_min):
                fitting = self._nearest(feature, fitting)
            if len(fitting) == 1:
                self.found[at] = fitting
                if verdicts[fitting[0]] is None:
                    self.remarks[at].append("joined by id alone, with no precursor mass to confirm it")
            elif verdicts and not any(verdicts.values()):
                other_mz = self.measured[next(iter(verdicts))].precursor_mz
                self.remarks[at].append(f"the spectrum with its id has another precursor ({other_mz:.4f})")

    def _confirms(self, feature: Feature, measured: Feature) -> bool | None:
        """Whether the precursors agree; None if one is not known."""
        mz, stated = measured.precursor_mz, feature.precursor_mz
        if math.isnan(mz):
            return None
        if not math.isnan(stated):
            is_rounded = any(value == round(value, 1) for value in (mz, stated))
            return abs(mz - stated) <= (_ROUGH_DA if is_rounded else 2 * mz_tolerance(mz))
        adducts = [spectrum.adduct for spectrum in measured.spectra]
        for sample in _SAMPLES:
            possible = possible_precursors(self.candidates, feature, sample, 0, adducts)
            if (abs(possible - mz) <= _ROUGH_DA).any():
                return True
        return False if len(possible) else None

    def _is_mislabelled_negative(self, feature: Feature, measured: Feature) -> bool:
        """Exporters give negative runs a positive charge. Where no adduct is stated, only the masses can tell."""
        if (
            feature.polarity
            or measured.polarity <= 0
            or any(one.adduct or is_raw_scan(one) for one in measured.spectra)
        ):
            return False

        def fits(polarity: int, sample: int) -> bool:
            possible = possible_precursors(self.candidates, feature, sample, polarity)
            return bool((abs(possible - measured.precursor_mz) <= mz_tolerance(measured.precursor_mz)).any())

        return fits(-1, _SAMPLES[0]) and not fits(1, _SAMPLES[-1])

    def _check_units(self) -> None:
        ratios = np.array(
            [self.features[at].rt_min / (self.rt_min[own[0]] or math.nan) for at, own in self.found.items()]
        )
        ratios = ratios[ratios > 0]
        if len(ratios) and abs(abs(np.log(np.median(ratios))) - np.log(60)) < 0.2:
            longer = "candidates'" if np.median(ratios) > 1 else "spectra's"
            raise InputError(
                f"the {longer} retention times are 60 times the others, so one file's unit is not what it says; "
                f"give --rt-unit (for the candidates) or {RT_UNIT_OPTION} as min or s"
            )

    def _by_mass_and_time(self) -> None:
        taken = {places[0] for places in self.found.values()}
        # Where the ids mostly agree, a missing id means a missing spectrum, and a mass alone must not overrule that.
        needs_time = 2 * len(self.found) > len(self.features)
        claims: dict[int, list[tuple[float, int]]] = defaultdict(list)
        for at, feature in enumerate(self.features):
            if at not in self.found:
                for place in self._choose(at, [one for one in self._near(feature, needs_time) if one not in taken]):
                    claims[place].append((abs(self.rt_min[place] - feature.rt_min), at))
        for place, rivals in sorted(claims.items()):
            nearest_min = np.min([distance_min for distance_min, _ in rivals])
            for distance_min, at in rivals:
                if len(rivals) == 1 or distance_min <= nearest_min + 1e-9:
                    self.found.setdefault(at, []).append(place)
                    if place < self.first_single:
                        how = "m/z alone" if math.isnan(distance_min) else "m/z and time"
                        self.remarks[at].append(f"joined to spectrum {self.measured[place].id} by {how}")
        for at in {at for rivals in claims.values() for _, at in rivals} - self.found.keys():
            self.remarks[at].append("ambiguous: the spectrum at its m/z fits another feature as well or better")

    def _near(self, feature: Feature, needs_time: bool) -> list[int]:
        if not math.isnan(feature.precursor_mz):
            precursors: Iterable[float] = [feature.precursor_mz]
        else:
            precursors = possible_precursors(self.candidates, feature, 5, feature.polarity)
        places = np.unique(np.concatenate([np.empty(0, int), *map(self._at_mz, precursors)]))
        distance_min = abs(self.rt_min[places] - feature.rt_min)
        is_near = distance_min <= NEAR_MIN if needs_time else ~(distance_min > NEAR_MIN)
        is_single, is_exported = places >= self.first_single, places < self.exported
        places = places[is_near & (is_exported | (is_single != math.isnan(feature.rt_min)))]
        # Raw scans know their polarity; exports often do not.
        return [
            at for at in places.tolist() if at < self.exported or self.measured[at].polarity * feature.polarity >= 0
        ]

    def _at_mz(self, mz: float) -> Ints:
        low, high = np.searchsorted(self.sorted_mz, [mz - mz_tolerance(mz), mz + mz_tolerance(mz)])
        return self.by_mz[low:high]

    def _choose(self, at: int, places: list[int]) -> list[int]:
        if not places:
            self.remarks[at].append("no spectrum has its id, or its m/z and time")
        elif min(places) < self.first_single and len(places := self._nearest(self.features[at], places)) > 1:
            rivals = _examples([self.measured[place].id for place in places])
            self.remarks[at].append(f"ambiguous: several spectra fit its m/z and time ({rivals})")
            return []
        return places

    def _nearest(self, feature: Feature, places: list[int]) -> list[int]:
        """The one that is clearly nearest in time, else all that cannot be told apart."""
        distance_min = abs(self.rt_min[places] - feature.rt_min)
        return [
            at for at, far in zip(places, distance_min > 2 * distance_min.min() + _SAME_MIN, strict=True) if not far
        ]
