"""The compiled core of the VTS extractor (Victor et al. 2009, as Morando et al. 2020 apply it)."""

from enum import IntEnum

from glancesim.compiled.jit import entry_point, rule
from glancesim.compiled.records import Array, Floats, Record

# Durations within this of a threshold count as equal to it, whatever rounding they have been through.
TOLERANCE_S = 1e-6


class Zone(IntEnum):
    ON_PATH = 0
    OFF_PATH = 1
    MISSING = 2


class Glance(Record):
    """Neighbouring glances in one zone, merged."""

    row: int  # its first row in the log
    duration_s: float
    sequence: int  # the complete sequence that it is in, or -1
    off_path: bool
    opens: bool  # nothing is known just before it
    closes: bool  # nothing is known just after it


class Sequence(Record):
    row: int
    tgt_on_s: float
    tgt_off_s: float
    off_glances: int
    censored: bool


@entry_point
def merge_zones(segment: Array, start_s: Floats, duration_s: Floats, zone: Array, max_gap_s: float, out: Array) -> int:
    """Merge a log that is in order of segment and time. Returns the number of glances."""
    count, last = 0, -1
    for row in range(len(zone)):
        if zone[row] == Zone.MISSING:
            last = -1
        elif duration_s[row] > 0:
            joined = last >= 0 and segment[row] == segment[last]
            joined = joined and start_s[row] - start_s[last] - duration_s[last] <= max_gap_s + TOLERANCE_S
            if joined and zone[row] == zone[last]:
                out[count - 1].duration_s += duration_s[row]
            else:
                if joined:
                    out[count - 1].closes = False
                glance: Glance = out[count]
                glance.row, glance.duration_s, glance.sequence = row, duration_s[row], -1
                glance.off_path, glance.opens, glance.closes = zone[row] == Zone.OFF_PATH, not joined, True
                count += 1
            last = row
    return count


@entry_point
def find_sequences(glances: Array, max_on_path_s: float, min_off_glances: int, out: Array) -> int:
    """Find every sequence, censored ones too. Returns their number."""
    count = complete = first = 0
    while first < len(glances):
        if not glances[first].off_path:
            first += 1
            continue
        last = first
        while _continues(glances, last, max_on_path_s):
            last += 2
        if (last - first) // 2 + 1 >= min_off_glances:
            bounded_before = not glances[first].opens and _is_long(glances[first - 1], max_on_path_s)
            bounded_after = not glances[last].closes and _is_long(glances[last + 1], max_on_path_s)
            _measure(out[count], glances, first, last, complete if bounded_before and bounded_after else -1)
            complete += not out[count].censored
            count += 1
        first = last + 1
    return count


@rule
def _is_long(on_path: Glance, max_on_path_s: float) -> bool:
    return on_path.duration_s > max_on_path_s + TOLERANCE_S


@rule
def _continues(glances: Array, off: int, max_on_path_s: float) -> bool:
    """Whether a short on-path glance, and then another off-path one, follow this off-path glance."""
    return not (glances[off].closes or glances[off + 1].closes or _is_long(glances[off + 1], max_on_path_s))


@rule
def _measure(sequence: Sequence, glances: Array, first: int, last: int, number: int) -> None:
    sequence.row, sequence.off_glances, sequence.censored = (glances[first].row, (last - first) // 2 + 1, number < 0)
    sequence.tgt_on_s = sequence.tgt_off_s = 0.0
    for index in range(first, last + 1):
        glance: Glance = glances[index]
        glance.sequence = number
        if glance.off_path:
            sequence.tgt_off_s += glance.duration_s
        else:
            sequence.tgt_on_s += glance.duration_s
