/* Prints how well the fit does on one made-up job, for the figures in docs/accuracy.md. */
#include <stdio.h>
#include <string.h>

#include "tests/clock/job.h"

static double argument(int count, char **words, int index)
{
    return index < count ? strtod(words[index], NULL) : 0;
}

int main(int count, char **words)
{
    job_shape shape = 0;
    while (count >= 5 && shape < SHAPE_COUNT && strcmp(words[1], job_shape_names[shape]) != 0)
        shape++;
    job_plan plan = {shape,
                     (int)argument(count, words, 2),
                     (int)argument(count, words, 3),
                     (int64_t)(argument(count, words, 4) * MS),
                     argument(count, words, 5),
                     (int64_t)(argument(count, words, 6) * MS),
                     argument(count, words, 7),
                     (uint64_t)argument(count, words, 8)};
    if (shape == SHAPE_COUNT || plan.hosts < 2 || plan.steps < 1 || plan.period < 1) {
        fputs("usage: measure SHAPE HOSTS STEPS PERIOD_MS [PPM [LATE_MS [BAD_SHARE [SEED]]]]\n"
              "shapes:",
              stderr);
        for (shape = 0; shape < SHAPE_COUNT; shape++)
            fprintf(stderr, " %s", job_shape_names[shape]);
        fputc('\n', stderr);
        return 2;
    }
    job_score score = job_try(plan);
    printf(
        "error %.1f us, bound %.1f us, outside %lld, disorder %lld ns, outvoted %lld of %lld bad, "
        "unaligned %d, knots %zu, %.2f s\n",
        (double)score.worst_error / US, (double)score.widest_bound / US, (long long)score.outside,
        (long long)score.disorder, (long long)score.outvoted, (long long)score.spoilt,
        score.unaligned, score.knots, score.seconds);
    return 0;
}
