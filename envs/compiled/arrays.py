"""Names for the array types that pass between the packages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float32]
Masks = NDArray[np.int8]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
