"""From a posterior draw, which fixes a population, to one driver's glance habits (Morando et al. 2020)."""

import math

from glancesim.compiled.jit import entry_point, rule
from glancesim.compiled.records import Array, Record
from glancesim.compiled.streams import Key, Stream, key_of, normal, open_stream
from glancesim.models.glances.durations import SEQUENCE_BREAK_S, conditional_means, stretched
from glancesim.models.glances.observed import Observed

_CALIBRATION = key_of("calibration")


class Population(Record):
    """One posterior draw, with the long on-path glances of routine driving."""

    off_path_beta: float
    off_path_sigma_z: float
    off_path_sigma: float
    on_path_beta: float
    on_path_sigma_z: float
    on_path_lambda: float
    ttt_beta: float
    ttt_sigma_z: float
    ttt_sigma: float
    long_mu_s: float
    long_lambda_s: float
    long_mean_s: float
    stretch: float


class Habits(Record):
    """One driver's glance distributions."""

    off_mu: float
    off_sigma: float
    off_mean_s: float
    short_mu_s: float
    short_lambda_s: float
    short_mean_s: float
    long_mu_s: float
    long_lambda_s: float
    long_mean_s: float
    stretch: float
    p_continue: float
    off_lean: float  # 0, unless rare-event sampling favours drivers with long glances
    observed_off: Observed
    observed_on: Observed


@rule
def draw_habits(habits: Habits, population: Population, stream: Stream) -> None:
    """Add a driver's effects γ ~ N(0, σz), which are independent between the models."""
    habits.off_mu = population.off_path_beta + population.off_path_sigma_z * (normal(stream) + habits.off_lean)
    habits.off_sigma = population.off_path_sigma
    habits.off_mean_s = math.exp(habits.off_mu + habits.off_sigma**2 / 2)

    on_logit = population.on_path_beta + population.on_path_sigma_z * normal(stream)
    habits.short_mu_s = SEQUENCE_BREAK_S / (1 + math.exp(-on_logit))
    habits.short_lambda_s = population.on_path_lambda
    habits.short_mean_s = conditional_means(habits.short_mu_s, habits.short_lambda_s)[0]

    habits.long_mu_s = population.long_mu_s
    habits.long_lambda_s = population.long_lambda_s
    habits.stretch = population.stretch
    habits.long_mean_s = stretched(population.long_mean_s, population.stretch)

    ttt_mu = population.ttt_beta + population.ttt_sigma_z * normal(stream)
    ttt_mean_s = math.exp(ttt_mu + population.ttt_sigma**2 / 2)
    habits.p_continue = continue_probability(ttt_mean_s, habits.off_mean_s, habits.short_mean_s)
    if habits.observed_off.stop:
        habits.off_mean_s = habits.observed_off.mean_s
    if habits.observed_on.stop:
        habits.short_mean_s = habits.observed_on.mean_s


@rule
def continue_probability(ttt_mean_s: float, off_mean_s: float, on_mean_s: float) -> float:
    """The chance of another short on-path glance that gives sequences of 3 or more glances their mean TTT."""
    n = (ttt_mean_s + on_mean_s) / (off_mean_s + on_mean_s)
    return (n - 3) / (n - 2) if n > 3 else 0.0


@entry_point
def draw_panel(panel: Array, populations: Array, streams: Array) -> None:
    """Fill a panel with drivers from each population in turn, the same ones on every call."""
    for index in range(len(panel)):
        open_stream(streams[0], _CALIBRATION, Key(index))
        draw_habits(panel[index], populations[index % len(populations)], streams[0])
