"""`plugins` and `columns`."""

import pandas as pd

from elute import notes, registry
from elute.commands.running import command
from elute.lc.columns import nearest_columns, search_columns
from elute.options.listing import ColumnsOptions, PluginsOptions
from elute.retention.timing import roi_predictor


@command(PluginsOptions)
def plugins(options: PluginsOptions) -> pd.DataFrame:
    kinds = [kind for kind in vars(registry).values() if isinstance(kind, registry.Kind)]
    rows = [(kind.label, one.name, one.summary) for kind in kinds for one in kind.providers().values()]
    return pd.DataFrame(rows, columns=["kind", "name", "summary"])


@command(ColumnsOptions)
def columns(options: ColumnsOptions) -> pd.DataFrame:
    known = {column.name: column for column in roi_predictor(options).load().known_columns()}
    names = sorted(search_columns(options.query, known), key=lambda name: (-known[name].data_sets, name))
    if not names:
        notes.say(f"no known column is named like {options.query!r}; these are the nearest")
        names = nearest_columns(options.query, known)[:10]
    rows = [(name, known[name].mode, known[name].data_sets) for name in names]
    return pd.DataFrame(rows, columns=["name", "mode", "training_sets"])
