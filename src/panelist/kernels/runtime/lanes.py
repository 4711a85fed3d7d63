"""Eight numbers handled as one value inside kernels.

Lanes become LLVM vectors, which the compiler maps onto whatever the processor has. They support
the operators in `_INSTRUCTIONS` and `_COMPARISONS`; a plain number on the right stands for
eight copies of itself. Indices are checked when Numba's own are.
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


class _Memory:
    """The first argument of an intrinsic, a C-contiguous array, as a flat row of elements."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        self._context, self._builder, self._size = context, builder, array.nitems
        self._start = array.data
        self._element = context.get_data_type(signature.args[0].dtype)
        self._run = ir.VectorType(self._element, LANES)

    def element(self, start: Any, offset: Any) -> Any:
        builder = self._builder
        self._check(builder.add(builder.sext(start, offset.type), offset), self._size)
        first = builder.gep(self._start, [start], source_etype=self._element)
        address = builder.gep(first, [offset], source_etype=self._element)
        return builder.load(address, typ=self._element)

    def load(self, run: Any) -> Any:
        return self._builder.load(self._address(run), align=1, typ=self._run)

    def store(self, run: Any, lanes: Any) -> None:
        self._builder.store(lanes, self._address(run), align=1)

    def _address(self, run: Any) -> Any:
        self._check(run, self._builder.udiv(self._size, run.type(LANES)))
        # Where pointers are opaque, llvmlite ignores their type, and this cast is none.
        runs = self._builder.bitcast(self._start, ir.PointerType(self._run))
        return self._builder.gep(runs, [run], source_etype=self._run)

    def _check(self, index: Any, count: Any) -> None:
        if self._context.enable_boundscheck:
            cgutils.do_boundscheck(self._context, self._builder, index, count)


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
def greater(_typing: Any, _one: Any, _other: Any) -> Any:
    """Of two plain floats that are not NaN. A loop that takes `max` would not vectorise."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        flags = ["nnan", "nsz"]
        is_first = builder.fcmp_ordered(">", *arguments, flags=flags)
        return builder.select(is_first, *arguments, flags=flags)

    return types.float64(types.float64, types.float64), emit


@intrinsic
def any_lane(_typing: Any, condition: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return cgutils.is_not_null(builder, builder.bitcast(arguments[0], ir.IntType(LANES)))

    return types.boolean(condition), emit


@intrinsic
def load(_typing: Any, array: Any, _index: Any) -> Any:
    """Run number `index` of eight elements in a flat array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _Memory(context, builder, signature, arguments).load(arguments[1])

    return Lanes(array.dtype)(array, types.intp), emit


@intrinsic
def store(_typing: Any, array: Any, _index: Any, _lanes: Any) -> Any:
    """The reverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        _Memory(context, builder, signature, arguments).store(arguments[1], arguments[2])

    return types.void(array, types.intp, Lanes(array.dtype)), emit


@intrinsic
def gather(_typing: Any, array: Any, starts: Any, _low: Any, _high: Any) -> Any:
    """The elements at the flat positions `starts + offset`: floats, or unsigned ones as int32.

    The first four lanes take the offset `low`, and the others `high`.
    """
    is_float = isinstance(array.dtype, types.Float)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        memory, elements = _Memory(context, builder, signature, arguments), []
        for lane in range(LANES):
            start = builder.extract_element(arguments[1], cgutils.int32_t(lane))
            elements.append(memory.element(start, arguments[2 + lane // HALF]))
        found = _vector(builder, elements)
        return found if is_float else builder.zext(found, ir.VectorType(cgutils.int32_t, LANES))

    lanes = Lanes(array.dtype if is_float else types.int32)
    return lanes(array, starts, types.intp, types.intp), emit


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
        memory, stride = _Memory(context, builder, signature, arguments), arguments[3]
        places = [
            builder.add(start, builder.mul(stride, stride.type(step)))
            for start in arguments[1:3]
            for step in range(half)
        ]
        runs = [memory.load(place) for place in places]
        for low, high in comparators:
            a, b = runs[low], runs[high]
            in_order = builder.icmp_signed("<", a, b)
            runs[low], runs[high] = builder.select(in_order, a, b), builder.select(in_order, b, a)
        for place, run in zip(places, runs, strict=True):
            memory.store(place, run)

    @intrinsic
    def apply(_typing: Any, array: Any, _lower: Any, _upper: Any, _stride: Any) -> Any:
        return types.void(array, types.intp, types.intp, types.intp), emit

    return apply
