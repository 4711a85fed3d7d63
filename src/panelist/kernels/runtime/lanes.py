"""Eight numbers handled as one value inside kernels.

Lanes become LLVM vectors, which the compiler maps onto whatever the processor has. They support
the operators in `_INSTRUCTIONS` and `_COMPARISONS`; a plain number on the right stands for
eight copies of itself. Nothing here checks an index.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 8
HALF = LANES // 2
# Kernels call an intrinsic without its first parameter, which a type checker cannot follow.
intrinsic: Callable[[Any], Any] = extending.intrinsic

# For integers, then for floats.
_INSTRUCTIONS = {
    operator.add: ("add", "fadd"),
    operator.sub: ("sub", "fsub"),
    operator.mul: ("mul", "fmul"),
    operator.truediv: ("sdiv", "fdiv"),
    operator.and_: ("and_", None),
    operator.or_: ("or_", None),
    operator.xor: ("xor", None),
    operator.lshift: ("shl", None),
    operator.rshift: ("ashr", None),
}
_COMPARISONS = {operator.lt: "<", operator.gt: ">", operator.ge: ">=", operator.ne: "!="}


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, LANES))


def _vector(builder: Any, elements: Sequence[Any]) -> Any:
    vector = ir.Constant(ir.VectorType(elements[0].type, LANES), None)
    for lane, element in enumerate(elements):
        vector = builder.insert_element(vector, element, cgutils.int32_t(lane))
    return vector


def _widened(context: Any, builder: Any, value: Any, given: Any, wanted: Lanes) -> Any:
    if isinstance(given, Lanes):
        return value
    return _vector(builder, [context.cast(builder, value, given, wanted.dtype)] * LANES)


def _data(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The address of the first element of the first argument, a C-contiguous array."""
    return context.make_array(signature.args[0])(context, builder, arguments[0]).data


def _address(builder: Any, data: Any, index: Any) -> Any:
    vectors = builder.bitcast(data, ir.VectorType(data.type.pointee, LANES).as_pointer())
    return builder.gep(vectors, [index])


def _define(operation: Callable[..., Any]) -> None:
    @type_callable(operation)
    def infer(_context: Any) -> Any:
        def result(left: Any, right: Any) -> Lanes | None:
            if not isinstance(left, Lanes):
                return None
            return Lanes(types.boolean) if operation in _COMPARISONS else left

        return result

    @lower_builtin(operation, Lanes, Lanes)
    @lower_builtin(operation, Lanes, types.Number)
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes, other = signature.args
        left, right = arguments[0], _widened(context, builder, arguments[1], other, lanes)
        is_float = isinstance(lanes.dtype, types.Float)
        if operation in _COMPARISONS:
            compare = builder.fcmp_ordered if is_float else builder.icmp_signed
            return compare(_COMPARISONS[operation], left, right)
        return getattr(builder, str(_INSTRUCTIONS[operation][is_float]))(left, right)


for _operation in [*_INSTRUCTIONS, *_COMPARISONS]:
    _define(_operation)


@intrinsic
def spread(_typing: Any, number: Any, like: Any) -> Any:
    """`number` in every lane, with the element type of the array `like`."""
    lanes = Lanes(like.dtype)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _widened(context, builder, arguments[0], signature.args[0], lanes)

    return lanes(number, like), emit


@intrinsic
def as_floats(_typing: Any, integers: Any, like: Any) -> Any:
    """Integer lanes converted to the element type of the float lanes `like`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sitofp(arguments[0], context.get_value_type(signature.return_type))

    return Lanes(like.dtype)(integers, like), emit


@intrinsic
def where(_typing: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.select(*arguments)

    return chosen(condition, chosen, otherwise), emit


@intrinsic
def any_lane(_typing: Any, condition: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return cgutils.is_not_null(builder, builder.bitcast(arguments[0], ir.IntType(LANES)))

    return types.boolean(condition), emit


@intrinsic
def load(_typing: Any, array: Any, _index: Any) -> Any:
    """Run number `index` of eight elements in a flat array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = _data(context, builder, signature, arguments)
        return builder.load(_address(builder, data, arguments[1]), align=1)

    return Lanes(array.dtype)(array, types.intp), emit


@intrinsic
def store(_typing: Any, array: Any, _index: Any, _lanes: Any) -> Any:
    """The reverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = _data(context, builder, signature, arguments)
        builder.store(arguments[2], _address(builder, data, arguments[1]), align=1)

    return types.void(array, types.intp, Lanes(array.dtype)), emit


@intrinsic
def gather(_typing: Any, array: Any, starts: Any, _low: Any, _high: Any) -> Any:
    """The unsigned elements at the flat positions `starts + offset`, as 32-bit lanes.

    The first four lanes take the offset `low`, and the others `high`.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = _data(context, builder, signature, arguments)
        elements = []
        for lane in range(LANES):
            start = builder.extract_element(arguments[1], cgutils.int32_t(lane))
            offset = arguments[2 + lane // HALF]
            elements.append(builder.load(builder.gep(builder.gep(data, [start]), [offset])))
        return builder.zext(_vector(builder, elements), ir.VectorType(cgutils.int32_t, LANES))

    return Lanes(types.int32)(array, starts, types.intp, types.intp), emit


def _shuffle(order: Sequence[int]) -> Any:
    """A function that picks lanes from two values, whose lanes are numbered 0 to 15."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        picks = ir.Constant(ir.VectorType(cgutils.int32_t, LANES), list(order))
        return builder.shuffle_vector(*arguments, picks)

    @intrinsic
    def apply(_typing: Any, first: Any, second: Any) -> Any:
        return first(first, second), emit

    return apply


low_halves = _shuffle([*range(HALF), *range(LANES, LANES + HALF)])
# The high half of the first and the low half of the second: given one value twice, its halves swap.
inner_halves = _shuffle(range(HALF, LANES + HALF))


def network(comparators: Sequence[tuple[int, int]]) -> Any:
    """A function (array, lower, upper, stride) that runs a sorting network on integer lanes.

    Its inputs are the runs lower, lower + stride, … for the first half, and likewise from upper
    for the second. They stay in registers from the first comparator to the last.
    """
    half = (max(high for _, high in comparators) + 1) // 2

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data, stride = _data(context, builder, signature, arguments), arguments[3]
        addresses = [
            _address(builder, data, builder.add(start, builder.mul(stride, stride.type(step))))
            for start in arguments[1:3]
            for step in range(half)
        ]
        runs = [builder.load(address, align=1) for address in addresses]
        for low, high in comparators:
            a, b = runs[low], runs[high]
            in_order = builder.icmp_signed("<", a, b)
            runs[low], runs[high] = builder.select(in_order, a, b), builder.select(in_order, b, a)
        for run, address in zip(runs, addresses, strict=True):
            builder.store(run, address, align=1)

    @intrinsic
    def apply(_typing: Any, array: Any, _lower: Any, _upper: Any, _stride: Any) -> Any:
        return types.void(array, types.intp, types.intp, types.intp), emit

    return apply
