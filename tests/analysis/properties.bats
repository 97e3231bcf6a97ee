# In every job invariants.py must hold and the clocks be found; properties.py has the cases.

load ../helpers

holds_for() {
    need_python
    need_built tests/simulator/simulate gpuwrap-merge gpuwrap-report
    "$PYTHON" "$SOURCE/tests/analysis/properties.py" "$BUILD" "$1"
}

@test "each fault in each pattern gets its rank, its cause and the speedup of a rerun without it" {
    holds_for planted
}

@test "renumbering ranks or shifting clocks keeps verdict, culprit and cause" {
    holds_for renumbered_and_shifted
}

@test "occasional and rotating stragglers are told apart" {
    holds_for unsteady
}

@test "two culprits, or a whole host, are all named" {
    holds_for several_culprits
}

@test "nobody is blamed without a fault, for a hidden one, or for the network" {
    holds_for blameless
}

@test "ranks that meet in a kernel of their own, known or not, wait there" {
    holds_for own_kernels
}

@test "at most one of 100 noisy, healthy jobs has a culprit" {
    holds_for healthy
}

@test "a rank that is slower by three times the noise is named alone" {
    holds_for three_times_the_noise
}

@test "the interval holds the true gain nine times in ten" {
    holds_for noisy_stragglers
}

@test "in segments, totals stay exact and the verdict true" {
    need_built tests/analysis/report-in-small-segments
    holds_for long_runs
}

@test "the invariants hold on traces that follow no pattern" {
    need_python
    need_built tests/merge/plant gpuwrap-report
    PYTHONPATH=$SOURCE/tests/merge "$PYTHON" -B "$SOURCE/tests/analysis/chaos.py" "$BUILD" 0 30
}
