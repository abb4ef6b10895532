"""How a basis is to be chosen."""

from dataclasses import dataclass

from mediaprint.errors import MediaprintError

METHODS = ("random", "iter", "svd", "robust")
MAX_BITS = 1024
MAX_BITS_PER_PROJECTION = 6


@dataclass(frozen=True)
class Recipe:
    method: str
    bits: int
    key: str = ""  # seeds the random matrices
    threshold: float = 0.2  # iter: no two projections correlate this much
    smoothing: float | None = None  # sigma of the low-pass filter on random matrices; None is the method's own
    leading_bits: tuple[int, ...] = ()  # svd: the bits of the first projections; each later one gives one

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise MediaprintError(f"Unknown method {self.method!r}: choose from {', '.join(METHODS)}.")
        if not 1 <= self.bits <= MAX_BITS:
            raise MediaprintError(f"A code has 1 to {MAX_BITS} bits, not {self.bits}.")
        if not 0 < self.threshold <= 1:
            raise MediaprintError(f"The correlation threshold must be over 0 and at most 1, not {self.threshold}.")
        if self.smoothing is not None and not (self.method in ("random", "iter") and 0 <= self.smoothing <= 10):
            raise MediaprintError("Smoothing is a sigma from 0 to 10, for the random and iter methods.")
        if self.leading_bits and self.method != "svd":
            raise MediaprintError("Only svd orders its projections, so only svd can give the leading ones more bits.")
        if not all(1 <= bits <= MAX_BITS_PER_PROJECTION for bits in self.leading_bits):
            raise MediaprintError(f"A projection gives 1 to {MAX_BITS_PER_PROJECTION} bits.")
        if sum(self.leading_bits) > self.bits:
            raise MediaprintError(f"The leading bits add up to more than the code's {self.bits}.")

    @property
    def bits_per_projection(self) -> tuple[int, ...]:
        return (*self.leading_bits, *[1] * (self.bits - sum(self.leading_bits)))
