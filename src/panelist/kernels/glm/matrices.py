"""Products with the leading part of a matrix, which is too small to be worth a call to BLAS."""

from panelist.arrays import Floats
from panelist.kernels.runtime.jit import vector_part


@vector_part
def multiply(matrix: Floats, height: int, width: int, vector: Floats, out: Floats) -> None:
    """out = matrix[:height, :width] @ vector, four rows at a time."""
    last = height - 1
    for a in range(0, height, 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        sum_a = sum_b = sum_c = sum_d = 0.0
        for at in range(width):
            sum_a += matrix[a, at] * vector[at]
            sum_b += matrix[b, at] * vector[at]
            sum_c += matrix[c, at] * vector[at]
            sum_d += matrix[d, at] * vector[at]
        out[a], out[b], out[c], out[d] = sum_a, sum_b, sum_c, sum_d


@vector_part
def combine(matrix: Floats, height: int, amounts: Floats, out: Floats) -> None:
    """out = amounts @ matrix[:height], four rows at a time."""
    for at in range(len(out)):
        out[at] = 0.0
    for top in range(0, height - 3, 4):
        a, b, c, d = amounts[top], amounts[top + 1], amounts[top + 2], amounts[top + 3]
        for at in range(len(out)):
            upper = a * matrix[top, at] + b * matrix[top + 1, at]
            out[at] += upper + c * matrix[top + 2, at] + d * matrix[top + 3, at]
    for top in range(height - height % 4, height):
        a = amounts[top]
        for at in range(len(out)):
            out[at] += a * matrix[top, at]


@vector_part
def add_outer(matrix: Floats, size: int, vector: Floats, scale: float) -> None:
    for slot in range(size):
        amount = scale * vector[slot]
        for other in range(size):
            matrix[slot, other] += amount * vector[other]
