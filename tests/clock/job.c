#include "tests/clock/job.h"

#include <math.h>
#include <time.h>

#include "base/map.h"

const char *const job_shape_names[SHAPE_COUNT] = {
    "world",    "ring", "chain", "grid",   "random-pairs",
    "pipeline", "halo", "shift", "rooted", "broadcast",
};

typedef struct {
    int64_t offset;
    double drift, wander, pace, phase;
} job_clock;

typedef struct {
    job_plan plan;
    uint64_t random;
    job_clock *truth;
    gw_clock_input *clocks;
    GW_VEC(gw_clock_meeting) meetings;
    GW_VEC(gw_clock_party) parties;
    GW_VEC(bool) spoilt; /* by party */
} job;

static double uniform(job *made, double low, double high)
{
    uint64_t bits = gw_hash_mix(made->plan.seed, made->random++);
    return low + (high - low) * (double)(bits >> 11) * 0x1p-53;
}

static int64_t between(job *made, int64_t low, int64_t high)
{
    return (int64_t)uniform(made, (double)low, (double)high);
}

static int64_t read_clock(const job *made, int host, int64_t now)
{
    const job_clock *own = &made->truth[host];
    double bend = own->wander / own->pace * sin(own->pace * (double)now + own->phase);
    return now + own->offset + (int64_t)(own->drift * (double)now + bend);
}

static void add_party(job *made, int host, int64_t start, int64_t end, bool source, bool sink)
{
    bool spoilt = made->plan.bad_stamps > 0 && uniform(made, 0, 1) < made->plan.bad_stamps;
    int64_t error = spoilt ? between(made, 200 * US, 20 * MS) * (made->random % 2 ? 1 : -1) : 0;
    gw_push(&made->spoilt, spoilt);
    gw_push(&made->parties,
            (gw_clock_party){read_clock(made, host, start) + error,
                             read_clock(made, host, end) + error, host, source, sink});
    made->meetings.items[made->meetings.count - 1].count++;
}

static void open_meeting(job *made, bool ends_together, gw_library library)
{
    gw_push(&made->meetings,
            (gw_clock_meeting){made->parties.count, 0, ends_together, library, false});
}

static int64_t arrival(job *made, int host, int64_t due)
{
    return due - between(made, 0, 200 * US) + (host == 1 ? made->plan.lateness : 0);
}

/* It takes 10 to 50 us from the last arrival, and ends within 2 us everywhere. */
static void collective(job *made, const int *hosts, int count, int64_t due)
{
    int64_t *starts = gw_allocate((size_t)count, sizeof *starts), end = GW_NULL;
    for (int i = 0; i < count; i++) {
        starts[i] = arrival(made, hosts[i], due);
        end = gw_max(end, starts[i]);
    }
    end += between(made, 10 * US, 50 * US);
    open_meeting(made, true, GW_LIBRARY_NCCL);
    for (int i = 0; i < count; i++)
        add_party(made, hosts[i], starts[i], end + between(made, 0, 2 * US), true, true);
    free(starts);
}

/* An eager message of 5 to 6 us. */
static void message(job *made, int from, int to, int64_t due)
{
    int64_t sent = arrival(made, from, due), posted = arrival(made, to, due - 100 * US);
    open_meeting(made, false, GW_LIBRARY_MPI);
    add_party(made, from, sent, sent + US, true, false);
    add_party(made, to, posted, gw_max(posted + US, sent + between(made, 5 * US, 6 * US)), false,
              true);
}

static void rooted(job *made, bool from_root, int64_t due)
{
    int64_t last = due + made->plan.lateness + 10 * US, root = from_root ? last : due - MS;
    open_meeting(made, false, GW_LIBRARY_MPI);
    add_party(made, 0, root, last + between(made, 5 * US, 6 * US), from_root, !from_root);
    for (int host = 1; host < made->plan.hosts; host++) {
        int64_t start = from_root ? arrival(made, host, due) : last - between(made, 0, 4 * US);
        add_party(made, host, start, last + between(made, 5 * US, 6 * US), !from_root, from_root);
    }
}

static void grid(job *made, int *hosts, int64_t due)
{
    int count = made->plan.hosts, width = (int)ceil(sqrt(count));
    for (int first = 0; first < count; first += width)
        collective(made, hosts + first, (int)gw_min(width, count - first), due);
    int *column = gw_allocate((size_t)width, sizeof *column);
    for (int first = 0; first < width; first++) {
        int size = 0;
        for (int host = first; host < count; host += width)
            column[size++] = host;
        collective(made, column, size, due + made->plan.period / 2);
    }
    free(column);
}

static void random_pairs(job *made, int *hosts, int64_t due)
{
    for (int i = made->plan.hosts - 1; i > 0; i--) {
        int other = (int)between(made, 0, i + 1), kept = hosts[i];
        hosts[i] = hosts[other];
        hosts[other] = kept;
    }
    for (int i = 0; i + 1 < made->plan.hosts; i += 2)
        collective(made, hosts + i, 2, due);
}

static void neighbours(job *made, int64_t due)
{
    job_shape shape = made->plan.shape;
    int count = made->plan.hosts, links = shape == CHAIN || shape == PIPELINE ? count - 1 : count;
    int64_t half = made->plan.period / 2;
    for (int host = 0; host < links; host++) {
        int next = (host + 1) % count;
        if (shape == RING || shape == CHAIN) {
            collective(made, (int[]){host, next}, 2, due + host % 2 * half);
        } else if (shape == PIPELINE) {
            message(made, host, next, due + half * host / count);
            message(made, next, host, due + 2 * half - half * (host + 1) / count);
        } else {
            message(made, host, next, due);
            if (shape == HALO)
                message(made, next, host, due);
        }
    }
}

static void step(job *made, int *hosts, int64_t due)
{
    switch (made->plan.shape) {
    case WORLD:
        collective(made, hosts, made->plan.hosts, due);
        break;
    case GRID:
        grid(made, hosts, due);
        break;
    case RANDOM_PAIRS:
        random_pairs(made, hosts, due);
        break;
    case ROOTED:
    case BROADCAST:
        rooted(made, true, due);
        if (made->plan.shape == ROOTED)
            rooted(made, false, due + made->plan.period / 2);
        break;
    default:
        neighbours(made, due);
    }
}

static job job_make(job_plan plan)
{
    job made = {.plan = plan,
                .truth = gw_allocate((size_t)plan.hosts, sizeof(job_clock)),
                .clocks = gw_allocate((size_t)plan.hosts, sizeof(gw_clock_input))};
    int *hosts = gw_allocate((size_t)plan.hosts, sizeof *hosts);
    double half = plan.ppm / 2e6;
    for (int host = 0; host < plan.hosts; host++) {
        job_clock *own = &made.truth[host];
        own->offset = between(&made, 10 * SECOND, 7200 * SECOND);
        own->drift = uniform(&made, -half, half);
        own->wander = uniform(&made, 0, half);
        own->pace = 2 * M_PI / uniform(&made, 600e9, 3600e9);
        own->phase = uniform(&made, 0, 2 * M_PI);
        made.clocks[host] =
            (gw_clock_input){read_clock(&made, host, -plan.period),
                             read_clock(&made, host, (plan.steps + 1) * plan.period),
                             between(&made, -5 * MS, 5 * MS) - own->offset, 0, false};
        hosts[host] = host;
    }
    for (int i = 0; i < plan.steps; i++)
        step(&made, hosts, i * plan.period);
    free(hosts);
    return made;
}

static gw_clock_problem job_problem(const job *made)
{
    return (gw_clock_problem){made->clocks,         (size_t)made->plan.hosts, made->meetings.items,
                              made->meetings.count, made->parties.items,      false};
}

static void job_free(job *made)
{
    free(made->truth);
    free(made->clocks);
    free(made->meetings.items);
    free(made->parties.items);
    free(made->spoilt.items);
}

static bool exceeds(double error, int64_t before, int64_t after, double share)
{
    return before != GW_NULL && error > (double)before + share * (double)(after - before) + 2;
}

/* The error counts while the host is meeting others; the bounds must hold throughout. */
static void score_host(const job *made, const gw_clock_model *model, int host, job_score *score)
{
    const job_plan *plan = &made->plan;
    const gw_clock_knot_row *knot = model->knots, *last = knot + model->knot_count - 1;
    int samples = (int)gw_min(4 * (int64_t)plan->steps, 997);
    for (int i = 0; i <= samples; i++) {
        int64_t now = (plan->steps + 2) * plan->period / samples * i - plan->period;
        int64_t raw = read_clock(made, host, now);
        int64_t error = read_clock(made, 0, now) - gw_clock_align(model, raw);
        while (knot + 1 < last && knot[1].raw < raw)
            knot++;
        const gw_clock_knot_row *next = knot + (knot < last);
        double share = (double)(raw - knot->raw) / (double)gw_max(next->raw - knot->raw, 1);
        score->outside += exceeds((double)error, knot->above, next->above, share) ||
                          exceeds((double)-error, knot->below, next->below, share);
        if (now < plan->period || now > (plan->steps - 1) * plan->period)
            continue;
        score->worst_error = gw_max(score->worst_error, llabs(error));
        score->outside += exceeds((double)error, model->summary.above, model->summary.above, 0) ||
                          exceeds((double)-error, model->summary.below, model->summary.below, 0);
    }
    for (knot = model->knots; knot < last; knot++)
        score->backwards += knot[1].raw + knot[1].offset < knot->raw + knot->offset;
    score->widest_bound =
        gw_max(score->widest_bound, gw_max(model->summary.below, model->summary.above));
    score->unaligned += model->summary.source != (host ? GW_CLOCK_OPERATIONS : GW_CLOCK_REFERENCE);
    score->outvoted += model->summary.outvoted;
    score->knots += model->knot_count;
}

static void score_order(const job *made, const gw_clock_model *models, job_score *score)
{
    for (size_t m = 0; m < made->meetings.count; m++) {
        const gw_clock_meeting *meeting = &made->meetings.items[m];
        int64_t latest = 0, earliest = INT64_MAX;
        for (size_t i = meeting->first; made->spoilt.items && i < meeting->first + meeting->count;
             i++) {
            const gw_clock_party *party = &made->parties.items[i];
            score->spoilt += made->spoilt.items[i];
            if (party->source && !made->spoilt.items[i])
                latest = gw_max(latest, gw_clock_align(&models[party->clock], party->start));
            if (party->sink && !made->spoilt.items[i])
                earliest = gw_min(earliest, gw_clock_align(&models[party->clock], party->end));
        }
        score->disorder = gw_max(score->disorder, latest - earliest);
    }
}

job_score job_try(job_plan plan)
{
    job made = job_make(plan);
    gw_clock_problem problem = job_problem(&made);
    clock_t began = clock();
    gw_clock_model *models = gw_clock_fit(&problem);
    job_score score = {.seconds = (double)(clock() - began) / CLOCKS_PER_SEC};
    for (int host = 0; host < plan.hosts; host++)
        score_host(&made, &models[host], host, &score);
    score_order(&made, models, &score);
    gw_clock_models_free(models, problem.clock_count);
    job_free(&made);
    return score;
}
