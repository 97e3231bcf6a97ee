"""The `sample` of a collective's proxy steps. Traces hold these numbers, so they never change."""

BITS = 36


def mix(state, value):
    state = (state * 0x9E3779B97F4A7C15 + value + 0x632BE59BD9B4E019) % 2**64
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        state = (state ^ state >> shift) * factor % 2**64
    return state ^ state >> 31


def sample_of(identity, ordinal):
    return mix(mix(mix(identity, 0), ordinal), 0) >> (64 - BITS)
