"""Names and bounds of the cells of a feature vector, taken from the records that write it."""

from collections.abc import Mapping
from types import MappingProxyType

import numpy as np

from planets_env.core.engine.structs import Features, Field
from planets_env.utils.arrays import Array


class Layout:
    """Describes the flat vector made by some `Features` records in a row."""

    def __init__(self, *records: type[Features]) -> None:
        self.records = records
        fields = [field for record in records for field in record.fields.values()]
        lengths = [field.length for field in fields]
        stops = np.cumsum(lengths).tolist()
        self.size: int = stops[-1]
        self.fields: Mapping[str, Field] = MappingProxyType({f.name: f for f in fields})
        self.slices: Mapping[str, slice] = MappingProxyType(
            {f.name: slice(stop - f.length, stop) for f, stop in zip(fields, stops, strict=True)}
        )
        self.high = np.repeat([field.high for field in fields], lengths).astype(np.int8)
        self.high.setflags(write=False)
        self._divisors = self.high.astype(np.float32)

    def scaled(self, features: Array) -> Array:
        """Features as new `float32` values from 0 to 1. Every lower bound is 0."""
        scaled: Array = features / self._divisors
        return scaled

    def split(self, features: Array) -> dict[str, Array]:
        """The named parts of one vector or of a stack of them, each in its own shape."""
        stack = features.shape[:-1]
        return {
            name: features[..., cells].reshape(stack + self.fields[name].shape)
            for name, cells in self.slices.items()
        }
