"""Rerank LC-MS/MS candidates by predicted retention time and fragment spectrum.

Each command is a function here, such as `elute.predict_rt`, and is imported on first use.
"""

from typing import TYPE_CHECKING

from elute.errors import InputError as InputError

__version__ = "0.1.0"

if TYPE_CHECKING:
    from elute.commands.batch_effects import batch_effects as batch_effects
    from elute.commands.calibrate import calibrate as calibrate
    from elute.commands.listing import columns as columns
    from elute.commands.listing import plugins as plugins
    from elute.commands.plan import plan as plan
    from elute.commands.predict_rt import predict_rt as predict_rt
    from elute.commands.predict_spectra import predict_spectra as predict_spectra
    from elute.commands.rerank import annotate as annotate
    from elute.commands.rerank import rerank as rerank
    from elute.commands.train import train_retention as train_retention
    from elute.commands.train import train_spectra as train_spectra
else:

    def __getattr__(name: str) -> object:
        from elute.options.catalogue import COMMANDS

        for entry in COMMANDS:
            if entry.python_name == name:
                return entry.load()
        raise AttributeError(f"module 'elute' has no attribute {name!r}")

    def __dir__() -> list[str]:
        from elute.options.catalogue import COMMANDS

        return sorted([*globals(), *(entry.python_name for entry in COMMANDS)])
