"""glancesim: what would an assistance system have changed, for drivers who look away as real ones do?

The public names are listed in `__init__.pyi`, and imported on first use: Numba, Mesa and Matplotlib are slow to load.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
