/* Counts the rows that the writer loses, and notes them with their cause. For the writer thread. */
#ifndef GW_WRAPPER_CORE_LOSSES_H
#define GW_WRAPPER_CORE_LOSSES_H

#include <stdbool.h>
#include <stdint.h>

/* Start one as {0}. */
typedef struct {
    int64_t unkept, unkept_noted; /* refused by the disk */
    int error;                    /* its latest reason */
    int64_t dropped_noted, homeless_noted;
    int64_t dropped_at_disk; /* since the last note, while the writer waited for the disk */
    int64_t next_note, note_interval;
    int64_t dropped_on_entry;
    long sleeps_on_entry;
} gw_losses;

/* These two bracket whatever may wait for the disk. */
void gw_losses_enter_disk(gw_losses *losses);
void gw_losses_leave_disk(gw_losses *losses);

/* Notes what is new: ever more seldom, as the room that is kept for such notes is small. */
void gw_losses_note(gw_losses *losses, const char *folder, bool urgent);

int64_t gw_losses_total(const gw_losses *losses);

#endif
