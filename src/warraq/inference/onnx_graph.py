"""Build a small ONNX graph in memory, and run it with ONNX Runtime."""

import os
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np

from ..modeling.utils_arrays import Array

# ONNX Runtime sends usage telemetry unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime
from onnx import GraphProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

BOOL = TensorProto.BOOL
FLOAT = TensorProto.FLOAT
INT64 = TensorProto.INT64
INT32 = TensorProto.INT32
UINT8 = TensorProto.UINT8
RUNTIME_DOMAIN = "com.microsoft"  # the operators that ONNX Runtime adds to the standard

_OPSETS = {"": 18, RUNTIME_DOMAIN: 1}
_IR_VERSION = 9
_LOG_ERRORS_ONLY = 3

# A value's name, or a constant: an array, or a list of int64.
Operand = str | Array | list[int]


class Session:
    """A compiled graph. A call runs on the calling thread, and several threads may call at once."""

    def __init__(self, graph: GraphProto) -> None:
        opsets = [helper.make_opsetid(domain, version) for domain, version in _OPSETS.items()]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep an allocation plan for every input shape
        options.log_severity_level = _LOG_ERRORS_ONLY
        self._session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        self._output_names = [output.name for output in graph.output]

    def __call__(self, **inputs: Array) -> list[Array]:
        """Return the graph's outputs, in order, for its `inputs` by name."""
        return self._session.run(self._output_names, inputs)


class Graph:
    """An ONNX graph under construction. Values are referred to by name.

    Args:
        parent: The enclosing graph, if this is the body of a loop.
    """

    def __init__(self, parent: "Graph | None" = None) -> None:
        # Names must be unique across nested graphs.
        self._value_ids: Iterator[int] = parent._value_ids if parent else count()
        self._inputs: list[ValueInfoProto] = []
        self._constants: list[TensorProto] = []
        self._nodes: list[NodeProto] = []

    def create_name(self, prefix: str) -> str:
        """Return an unused value name that starts with `prefix`.

        Args:
            prefix: A description of the value.

        Returns:
            The prefix and a serial number.
        """
        return f"{prefix}_{next(self._value_ids)}"

    def add_input(self, name: str, element_type: int, rank: int) -> str:
        """Declare an input of `rank` dynamic dimensions, and return its `name`.

        Args:
            name: The key by which the input is fed.
            element_type: An ONNX tensor element type.
            rank: The number of dimensions.

        Returns:
            The value name to use in other nodes.
        """
        self._inputs.append(helper.make_tensor_value_info(name, element_type, [None] * rank))
        return name

    def _get_name(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        array = np.array(operand, np.int64) if isinstance(operand, list) else operand
        if array.dtype.kind == "f":
            array = array.astype(np.float32, copy=False)
        name = self.create_name("constant")
        self._constants.append(numpy_helper.from_array(array, name))
        return name

    def add_node(self, operator: str, operands: Sequence[Operand], output_count: int, **attributes: Any) -> list[str]:
        """Apply an operator.

        Args:
            operator: Its ONNX name.
            operands: Its inputs. "" omits an optional one.
            output_count: The number of its outputs.
            **attributes: Its attributes, and optionally its `domain`.

        Returns:
            The names of the outputs.
        """
        outputs = [self.create_name(operator) for _ in range(output_count)]
        self._nodes.append(helper.make_node(operator, list(map(self._get_name, operands)), outputs, **attributes))
        return outputs

    def __call__(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        """Call `add_node` for an operator with one output, and return that output's name."""
        return self.add_node(operator, operands, 1, **attributes)[0]

    def build(self, *outputs: str) -> GraphProto:
        """Return the finished graph, with the values named `outputs` as its outputs."""
        output_infos = [helper.make_empty_tensor_value_info(name) for name in outputs]
        return helper.make_graph(self._nodes, self.create_name("graph"), self._inputs, output_infos, self._constants)

    def compile(self, *outputs: str) -> Session:
        """Return a session that computes the values named `outputs`."""
        return Session(self.build(*outputs))
