#include "merge/sample.h"

#include <string.h>

/* Where one meeting for each link is still too much, links are thrown together. */
enum {
    LAST_TIME_SHIFT = 63,
    LINK_BITS = 24,
};

/* Meetings in one cell have equally many parties, so more meetings never make fewer parties. */
static uint64_t cell_of(const gw_meeting_sample *sample, const gw_sampled_meeting *meeting)
{
    if (!sample->level)
        return (uint64_t)meeting->row;
    int shift = sample->first_shift + sample->level - 1, beyond = shift - LAST_TIME_SHIFT;
    uint64_t link = beyond > 0 ? meeting->link >> (63 - LINK_BITS + beyond) : meeting->link;
    return gw_hash_mix(link + meeting->meeting.count,
                       (uint64_t)(meeting->time >> gw_min(shift, LAST_TIME_SHIFT)));
}

/* By lot, since the tightest meetings would also be the ones with a bad stamp. */
static bool beats(const gw_sampled_meeting *a, const gw_sampled_meeting *b)
{
    return gw_hash_mix(0, (uint64_t)a->row) < gw_hash_mix(0, (uint64_t)b->row);
}

bool gw_sample_wants(const gw_meeting_sample *sample, const gw_sampled_meeting *meeting)
{
    int64_t rival = sample->level ? gw_map_get(&sample->cells, cell_of(sample, meeting)) : GW_NULL;
    return rival == GW_NULL || beats(meeting, &sample->kept.items[rival]);
}

static void enter(gw_meeting_sample *sample, gw_sampled_meeting meeting)
{
    size_t place = sample->level ? gw_map_number(&sample->cells, cell_of(sample, &meeting))
                                 : sample->kept.count;
    if (place == sample->kept.count) {
        gw_push(&sample->kept, meeting);
        sample->parties += meeting.meeting.count;
    } else if (beats(&meeting, &sample->kept.items[place])) {
        free(sample->kept.items[place].parties);
        sample->kept.items[place] = meeting;
    } else {
        free(meeting.parties);
    }
}

static void thin_out(gw_meeting_sample *sample, int level)
{
    size_t count = sample->kept.count;
    sample->level = level;
    sample->kept.count = sample->parties = 0;
    gw_map_free(&sample->cells);
    for (size_t i = 0; i < count; i++)
        enter(sample, sample->kept.items[i]);
}

void gw_sample_add(gw_meeting_sample *sample, const gw_sampled_meeting *meeting)
{
    enter(sample, *meeting);
    while (sample->parties > sample->budget &&
           sample->first_shift + sample->level <= LAST_TIME_SHIFT + LINK_BITS)
        thin_out(sample, sample->level + 1);
}

void gw_sample_carry(gw_meeting_sample *sample, gw_parcel *parcel)
{
    int level = sample->level;
    size_t count = sample->kept.count;
    gw_carry(parcel, &level);
    gw_carry(parcel, &count);
    if (level > sample->level)
        thin_out(sample, level);
    for (size_t i = 0; i < count; i++) {
        gw_sampled_meeting each = parcel->arrived ? (gw_sampled_meeting){0} : sample->kept.items[i];
        gw_carry(parcel, &each);
        each.parties =
            gw_carry_array(parcel, each.parties, each.meeting.count, sizeof *each.parties);
        if (parcel->arrived)
            gw_sample_add(sample, &each);
    }
}

static int compare_rows(const void *left, const void *right)
{
    return gw_compare(((const gw_sampled_meeting *)left)->row,
                      ((const gw_sampled_meeting *)right)->row);
}

void gw_sample_pose(gw_meeting_sample *sample, gw_clock_problem *problem)
{
    gw_map_free(&sample->cells);
    gw_sort(sample->kept.items, sample->kept.count, sizeof *sample->kept.items, compare_rows);
    gw_clock_meeting *meetings = gw_reallocate(NULL, sample->kept.count, sizeof *meetings);
    gw_clock_party *parties = gw_reallocate(NULL, sample->parties, sizeof *parties);
    problem->meetings = meetings;
    problem->meeting_count = sample->kept.count;
    problem->parties = parties;
    GW_EACH (each, &sample->kept) {
        each->meeting.first = (size_t)(parties - problem->parties);
        *meetings++ = each->meeting;
        parties = mempcpy(parties, each->parties, each->meeting.count * sizeof *parties);
    }
    gw_sample_free(sample);
}

void gw_sample_free(gw_meeting_sample *sample)
{
    GW_EACH (each, &sample->kept)
        free(each->parties);
    free(sample->kept.items);
    gw_map_free(&sample->cells);
    *sample = (gw_meeting_sample){0};
}
