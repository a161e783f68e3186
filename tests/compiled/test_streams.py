import numpy as np
import pytest
from scipy import stats

from glancesim.compiled.distributions import Distribution, parse_distribution, sample
from glancesim.compiled.records import blank
from glancesim.compiled.streams import Key, Stream, key_of, normal, open_stream, uniform


def first_draws(draw, purpose, count=20_000):
    """One draw from each of many neighbouring streams, which is how the engine mostly uses them."""
    stream, values = blank(Stream)[0], []
    for owner in range(count):
        open_stream(stream, Key(owner), key_of(purpose))
        values.append(draw(stream))
    return np.array(values)


def test_neighbouring_streams_are_uniform_and_independent():
    one, other = first_draws(uniform, "one"), first_draws(uniform, "other")
    assert stats.kstest(one, "uniform").pvalue > 1e-3
    assert stats.pearsonr(one, other).pvalue > 1e-3
    assert stats.pearsonr(one[1:], one[:-1]).pvalue > 1e-3


def test_one_stream_is_normal():
    stream = blank(Stream)[0]
    assert stats.kstest([normal(stream) for _ in range(20_000)], "norm").pvalue > 1e-3


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ({"uniform": [40, 100]}, stats.uniform(40, 60)),
        ({"normal": {"mean": 6, "sd": 2}}, stats.norm(6, 2)),
        ({"lognormal": {"median": 1.8, "sigma": 0.3}}, stats.lognorm(0.3, scale=1.8)),
    ],
)
def test_distributions_are_those_of_scipy(written, expected):
    parsed, record = parse_distribution(written), blank(Distribution)
    record[0] = parsed.family, parsed.a, parsed.b, parsed.low, parsed.high
    assert stats.kstest(first_draws(lambda s: sample(record[0], s), "x", 5000), expected.cdf).pvalue > 1e-3
    assert parsed.share_outside(*expected.ppf([0.1, 0.8])) == pytest.approx(0.3)
    assert parse_distribution(parsed.as_table()) == parsed
