"""Runs a network in ONNX Runtime."""

from collections.abc import Mapping

import onnxruntime

from elute.arrays import Array, Floats
from elute.errors import InputError

_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
_NO_GPU = "--device cuda needs onnxruntime-gpu in place of onnxruntime, and a working NVIDIA GPU with CUDA and cuDNN"


class Network:
    """On one thread: the parallel map gives each core its own process, which scales better."""

    def __init__(self, onnx: bytes, device: str = "cpu") -> None:
        provider = _PROVIDERS[device]
        if provider not in onnxruntime.get_available_providers():
            raise InputError(_NO_GPU)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
        options.log_severity_level = 3
        try:
            self._session = onnxruntime.InferenceSession(onnx, options, [provider], enable_fallback=False)
        except Exception as error:  # its own errors share no narrower class
            raise InputError(f"the model's network cannot be loaded: {error}") from None
        if provider not in self._session.get_providers():  # it falls back to the processor unasked
            raise InputError(_NO_GPU)
        self._names = [one.name for one in self._session.get_inputs()]

    def __call__(self, inputs: Mapping[str, Array]) -> Floats:
        output: Floats = self._session.run(None, {name: inputs[name] for name in self._names})[0]
        return output
