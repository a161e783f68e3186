"""Assistance systems. The built-in ones are plug-ins like any other."""

from glancesim.models.systems.acc_lka import AccLka
from glancesim.models.systems.addw import Addw
from glancesim.models.systems.aeb import Aeb
from glancesim.models.systems.attend import Attend
from glancesim.models.systems.euro_ncap import EuroNcap
from glancesim.models.systems.fcw import AdaptiveFcw, Fcw
from glancesim.models.systems.system import System

BUILT_IN: tuple[type[System], ...] = (Fcw, AdaptiveFcw, Aeb, AccLka, EuroNcap, Addw, Attend)
