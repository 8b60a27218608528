"""What each column of each output table means. The manual is made from this, and a test holds it to the commands."""

from typing import NamedTuple


class Output(NamedTuple):
    title: str
    rows: str  # what they are
    columns: dict[str, str]  # a word in capitals stands for any name


_STATUS = {"status": "`ok`, or what was assumed, or why there is no result. Remarks are joined by `; `."}
_TIMES = {
    "rt_pred": "The median predicted retention time.",
    "rt_low": "The start of its 90% interval.",
    "rt_high": "The end of its 90% interval.",
}
_ROI = {"roi": "The retention order index: larger elutes later. It compares structures on one method only."}

OUTPUTS = (
    Output(
        "rerank and annotate",
        "Every candidate, with its own columns first. `annotate` starts with `feature_id`, `precursor_mz` and `rt`.",
        {
            "elute_rank": "The place among the feature's candidates; 1 is best, and ties share a place.",
            "elute_score": "The summed evidence, as natural log odds. Higher is better, within one feature.",
            "elute_probability": "The chance that it is right. A feature's chances add up to at most 1.",
            "rank_before": "The place by the other tool's score.",
            "evidence_KIND": "What one kind of evidence adds to the score; empty where it cannot say. "
            "`elute plugins` lists the kinds.",
            "elute_adduct": "The adduct as which it was scored, stated or inferred.",
            "spectrum_overlap": "How alike its predicted fragments and the measured ones are, from 0 to 1.",
            "mass_error_ppm": "The error of the measured precursor, for that adduct.",
            "library_cosine": "With `--library`: the best cosine to a measured spectrum of this structure.",
            **_TIMES,
            "is_answer": "With `--answers`: whether it is the known structure.",
            **_STATUS,
        },
    ),
    Output(
        "rerank and annotate --features-out",
        "Every feature of the candidates or the spectra.",
        {
            "feature_id": "As in the input.",
            "precursor_mz": "The measured precursor.",
            "rt": "The measured retention time.",
            "spectra": "How many MS2 spectra were joined to it.",
            "candidates": "How many candidates it has.",
            "leader": "The structure that ranks first.",
            "leader_probability": "The chance that the leader is right, its stereoisomers included.",
            "leader_rank_before": "The leader's place by the other tool's score.",
            "none_probability": "The chance that no candidate is right.",
            "has_answer": "With `--answers`: whether its structure is known.",
            "answer_rank_before": "The known structure's place by the other tool's score.",
            "answer_rank": "Its place now; empty if it is not among the candidates.",
            **_STATUS,
        },
    ),
    Output("predict-rt", "Every input row, with its own columns first.", _ROI | _TIMES | _STATUS),
    Output(
        "predict-spectra",
        "`LIBRARY.status.tsv` has every input row, with its own columns first.",
        {"spectra": "How many records of the library are this row's.", **_STATUS},
    ),
    Output(
        "calibrate --fit",
        "Every usable anchor, in order of time.",
        {
            "name": "Its name or id, else its row or feature.",
            "structure": "As given.",
            "rt": "The measured retention time.",
            **_ROI,
            "rt_left_out": "Its time as the other anchors predict it.",
            "rt_low": _TIMES["rt_low"],
            "rt_high": _TIMES["rt_high"],
            "trust": "The chance that it is what it is said to be.",
            "distrusted": "Whether that chance is below a half.",
            "batch": "If the anchors span batches or injections: as given.",
            "injection_order": "Likewise.",
            "rt_corrected": "Likewise: its time in the average injection.",
        },
    ),
    Output(
        "plan",
        "Every method that was tried, the best first.",
        {
            "rank": "Its place.",
            "column": "The column's name.",
            "ph": "The pH of the aqueous eluent.",
            "gradient": "`as given`, a ramp, or the name of a `--compare` file.",
            "resolved": "How many compounds are expected to be retained, and apart from their neighbours.",
            "resolved_low": "The start of that count's 90% interval.",
            "resolved_high": "Its end.",
            "last_peak": "When the last compound elutes.",
        },
    ),
    Output(
        "plan --peaks",
        "Every compound under every method.",
        {
            "rank": "The method's place.",
            "name": "The compound's name or id, else its row.",
            "structure": "As given.",
            **_TIMES,
            "peak_sigma": "The peak's width, as a standard deviation.",
            "chance_resolved": "The chance that it is retained, and apart from its neighbours.",
            **_STATUS,
        },
    ),
    Output(
        "batch-effects",
        "Every row, with its own columns first. With several read-outs, each of these starts with a read-out's name, "
        "as in `m1_corrected`. With `--samples`, the corrected values replace the table's own, and only `status` is "
        "added.",
        {
            "plate": "With `--position-from`: the inferred plate.",
            "well": "Likewise, the inferred well.",
            "corrected": "The value without its artefact.",
            "predicted": "The value or class that the other rows predict, artefact included.",
            "predicted_low": "The start of its 90% interval.",
            "predicted_high": "The end of its 90% interval.",
            "expected": "With `--ordinal`: the mean class, counted from 0.",
            "p_CLASS": "With `--ordinal`: the chance of each class.",
            "artefact": "What batch, position and drift add; if they multiply, the factor.",
            **_STATUS,
        },
    ),
    Output(
        "batch-effects --offsets-out",
        "Every offset of the artefacts that were found.",
        {
            "readout": "The read-out's name.",
            "source": "Such as batch, plate, row or column.",
            "level": "Which batch, plate, row or column.",
            "offset": "What it adds; if artefacts multiply, to the natural logarithm.",
            "error": "The offset's standard error.",
        },
    ),
    Output(
        "batch-effects --sources-out",
        "Every source of variance.",
        {
            "readout": "The read-out's name.",
            "source": "An artefact, a real difference, or noise.",
            "share": "Its share of the variance.",
            "evidence": "For an artefact: the log likelihood that it adds.",
            "removed": "Whether it was taken out of `corrected`.",
        },
    ),
)
