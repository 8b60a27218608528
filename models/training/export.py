"""From PyTorch to ONNX, and back for fine-tuning."""

import logging
import warnings
from collections.abc import Mapping, Sequence

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import nn

from elute.arrays import Array

_STORED = ".stored"


def to_onnx(network: nn.Module, example: Mapping[str, Array], axes: Mapping[str, Sequence[str]]) -> bytes:
    """`axes` names each input's variable axes; "" is a fixed one. Weights are stored in 16 bits, and used in 32."""
    inputs = {name: torch.from_numpy(array) for name, array in example.items()}
    shapes = {name: {at: axis for at, axis in enumerate(axes.get(name, ())) if axis} for name in inputs}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.cpu().eval(),
            (inputs, {}),
            input_names=list(inputs),
            dynamic_shapes=(shapes,),
            optimize=False,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    weights, casts = network.state_dict().keys(), []
    for tensor in model.graph.initializer:
        if tensor.name in weights:
            casts.append(helper.make_node("Cast", [tensor.name + _STORED], [tensor.name], to=onnx.TensorProto.FLOAT))
            tensor.CopyFrom(
                numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), casts[-1].input[0])
            )
    nodes = [*casts, *model.graph.node]
    for part in (model, model.graph, *nodes, *model.graph.input, *model.graph.output):
        part.ClearField("metadata_props")  # it holds the paths of source files
    model.graph.ClearField("value_info")
    model.graph.ClearField("node")
    model.graph.node.extend(nodes)
    return model.SerializeToString()  # type: ignore[no-any-return]


def load_weights(network: nn.Module, stored_network: bytes) -> None:
    stored = [
        tensor for tensor in onnx.load_from_string(stored_network).graph.initializer if tensor.name.endswith(_STORED)
    ]
    network.load_state_dict(
        {one.name.removesuffix(_STORED): torch.tensor(numpy_helper.to_array(one)) for one in stored}
    )
