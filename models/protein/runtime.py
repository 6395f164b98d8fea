"""ESM-2's forward pass compiled by OpenVINO: the fast path on a CPU."""

import sys
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

# OpenVINO's model converter reports its own import over the network. Nothing here needs it.
sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
import openvino as ov  # noqa: E402
from openvino import opset14 as ops  # noqa: E402

# bfloat16 done right is off by about 1.3%; with a broken kernel, by tens of percent.
MAX_RELATIVE_ERROR = 0.02
_MAX_TOKENS = 1024
_PROBE_TOKENS = 300  # Above 256, bfloat16 can no longer count positions.

Node = Any


class CompiledEsm:
    def __init__(self, model: Any, precision: str) -> None:
        self.precision, self._embeddings = precision, model.embeddings
        frequencies = next(buffer for name, buffer in model.named_buffers() if name.endswith("inv_freq"))
        # The angles are large, so their sines are taken here, in float32, and not in the graph.
        angles = (torch.arange(_MAX_TOKENS)[:, None] * frequencies).repeat(1, 2)[None, None]
        self._cos, self._sin = angles.cos().numpy(), angles.sin().numpy()
        settings = {"INFERENCE_PRECISION_HINT": precision, "INFERENCE_NUM_THREADS": torch.get_num_threads()}
        # Kernels are cached by sequence length, and the default of 5,000 grows to gigabytes.
        settings |= {"CPU_RUNTIME_CACHE_CAPACITY": 64, "ENABLE_CPU_PINNING": False}
        self._request = ov.Core().compile_model(_graph(model), "CPU", settings).create_infer_request()

    def __call__(self, tokens: Tensor) -> Tensor:
        """[1, T] to [T, size]. One call at a time."""
        length = tokens.shape[1]
        inputs = [
            self._embeddings(input_ids=tokens).numpy(),
            self._cos[:, :, :length],
            self._sin[:, :, :length],
        ]
        return torch.from_numpy(self._request.infer(inputs)[0][0])


def compile_esm(model: Any) -> CompiledEsm:
    """In bfloat16 where the processor has instructions for it and the result agrees with float32."""
    if has_bfloat16():
        compiled = CompiledEsm(model, "bf16")
        probe = torch.randint(4, 24, (1, _PROBE_TOKENS), generator=torch.Generator().manual_seed(0))
        probe[0, 0], probe[0, -1] = 0, 2  # <cls> and <eos>
        expected = model(probe).last_hidden_state[0]
        if (compiled(probe) - expected).norm() < MAX_RELATIVE_ERROR * expected.norm():
            return compiled
    return CompiledEsm(model, "f32")


def has_bfloat16() -> bool:
    # OpenVINO also lists BF16 where it would only emulate it.
    return torch.cpu._is_avx512_bf16_supported()


def _graph(model: Any) -> ov.Model:
    """Built from the weights, which takes a second; tracing the model takes ten and fuses less."""
    size, heads = model.config.hidden_size, model.config.num_attention_heads
    inputs = [ops.parameter(shape, np.float32) for shape in ([1, -1, size], *[[1, 1, -1, size // heads]] * 2)]
    state, cos, sin = inputs
    for layer in model.encoder.layer:
        state = ops.add(state, _attention(state, layer.attention, heads, cos, sin))
        hidden = _linear(_normalise(state, layer.LayerNorm), layer.intermediate.dense, layer.LayerNorm)
        state = ops.add(state, _linear(ops.gelu(hidden, "erf"), layer.output.dense))
    last = model.encoder.emb_layer_norm_after
    scaled = ops.multiply(_normalise(state, last), last.weight.numpy()[None, None])
    return ov.Model([ops.add(scaled, last.bias.numpy()[None, None])], inputs)


def _attention(state: Node, block: Any, heads: int, cos: Node, sin: Node) -> Node:
    normal, width = _normalise(state, block.LayerNorm), block.self.query.out_features // heads
    heads_first = np.array([0, 2, 1, 3])

    def project(layer: nn.Linear, scale: float = 1) -> Node:
        values = _linear(normal, layer, block.LayerNorm, scale)
        return ops.transpose(ops.reshape(values, np.array([0, 0, heads, width]), True), heads_first)

    def rotate(values: Node) -> Node:
        first, second = (
            ops.slice(values, [start], [stop], [1], [3])
            for start, stop in ((0, width // 2), (width // 2, np.iinfo(np.int32).max))
        )
        turned = ops.concat([ops.multiply(second, np.float32(-1)), first], -1)
        return ops.add(ops.multiply(values, cos), ops.multiply(turned, sin))

    queries, keys = rotate(project(block.self.query, width**-0.5)), rotate(project(block.self.key))
    # Spelled out, this fuses into a kernel that is faster than the one for scaled_dot_product_attention.
    weights = ops.softmax(ops.matmul(queries, keys, False, True), 3)
    mixed = ops.transpose(ops.matmul(weights, project(block.self.value), False, False), heads_first)
    return _linear(ops.reshape(mixed, np.array([0, 0, heads * width]), True), block.output.dense)


def _normalise(state: Node, norm: nn.LayerNorm) -> Node:
    return ops.mvn(state, np.array([2]), True, norm.eps, "inside_sqrt")


def _linear(state: Node, layer: nn.Linear, norm: nn.LayerNorm | None = None, scale: float = 1) -> Node:
    """`norm`'s gain and offset are folded into the weights."""
    weight: Tensor = layer.weight
    bias: Tensor = layer.bias
    if norm:
        weight, bias = scale * weight * norm.weight, scale * (bias + weight @ norm.bias)
    return ops.add(ops.matmul(state, weight.numpy(), False, True), bias.numpy()[None, None])
