from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glancesim import InputError
from glancesim.glance_data.histogram import is_histogram, read_histogram


def saved(text):
    Path("h.csv").write_text(text, encoding="utf-8")
    return "h.csv"


@pytest.mark.parametrize(
    "text",
    [
        "duration_s,count\n0.65,10\n0.55,30\n0.75,0\n",
        "My bins\n\nBin centre (ms);Percent\n550;75%\n650;25%\n",
        "from_s;to_s;share\n0,5;0,6;0,75\n0,6;0,7;0,25\n",
        "bin,n\n0.5-0.6,3\n0.6 – 0.7,1\n",
        'duration,density\n"(0.5, 0.6]",7.5\n"(0.6, 0.7]",2.5\n',
    ],
)
def test_every_form_gives_the_same_distribution(text):
    assert is_histogram(saved(text))
    assert np.allclose(read_histogram("h.csv"), [[0.55, 0.65], [0.75, 0.25]])


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(1, 9), st.integers(1, 999)), min_size=1, max_size=6))
def test_wide_bins_keep_their_share_and_their_mean(bins):
    widths_s, density = np.transpose(bins) / [[10], [1]]
    high_s = np.cumsum(widths_s)
    rows = "".join(
        f"{high - width:.1f},{high:.1f},{d}\n" for high, width, d in zip(high_s, widths_s, density, strict=True)
    )
    durations_s, weights = read_histogram(saved("from_s,to_s,density\n" + rows))
    shares = widths_s * density / (widths_s @ density)
    assert np.allclose(np.histogram(durations_s, [0, *high_s], weights=weights)[0], shares)
    assert durations_s @ weights == pytest.approx((high_s - widths_s / 2) @ shares)


@pytest.mark.parametrize("header", ["start_s,duration_s,area", "area,duration_s,weight", "who,begin,aoi"])
def test_a_log_is_no_histogram(header):
    assert not is_histogram(saved(f"{header}\n1,2,3\n"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("duration_s,count\n500,3\n1500,1\n", "look like milliseconds"),
        ("duration_s,count\n0,80\n0.5,20\n", "line 2.*no duration"),
        ("duration_s,count\n0.5,3\n1,-1\n", "line 3.*outside the range"),
        ("duration_s,count\n0.5,1.200\n1,640\n", "thousands separator"),
        ("duration_s,count\n0.5,3\n0.5,1\n", "line 3.*repeats"),
        ("from,to,count\n0,1,3\n0.5,2,1\n", "line 3.*overlaps"),
        ("from,to,count\n1,0.5,3\n", "does not end after"),
        ("bin,count\n0-1,3\n>1,1\n", "line 3.*two ends"),
        ("duration_s,share\n0.5,0.6\n1,0.9\n2,1\n", "cumulative"),
        ("duration_s,density\n0.5,1\n1,0.5\n3,0.1\n", "uneven bins"),
        ("duration_s,count\n0.5,0\n", "every count is 0"),
        ("duration_s\n0.5\n", "needs a column 'count'"),
    ],
)
def test_bad_histograms_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        read_histogram(saved(text))
