#include "wrapper/core/notes.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/log.h"
#include "base/map.h"
#include "wrapper/core/texts.h"

static gw_map printed; /* under the texts' lock */
static _Atomic int64_t own_rank = GW_NULL;

void gw_notes_set_rank(int64_t rank)
{
    own_rank = rank;
}

void gw_record_setting(const char *name, const char *value)
{
    int64_t name_number = gw_record_text(name), value_number = gw_record_text(value);
    gw_setting_row *row = gw_record_begin(GW_SETTINGS);
    if (!row)
        return;
    row->name = name_number;
    row->value = value_number;
    gw_record_commit();
}

static void print_once(int64_t number, const char *text)
{
    gw_texts_lock();
    bool is_new = gw_map_get(&printed, (uint64_t)number) == GW_NULL &&
                  gw_map_put(&printed, (uint64_t)number, 1);
    gw_texts_unlock();
    int64_t rank = own_rank;
    if (is_new && rank == GW_NULL)
        gw_log("%s", text);
    else if (is_new)
        gw_log("rank %" PRId64 ": %s", rank, text);
}

void gw_record_note(gw_note_kind kind, int64_t count, const char *format, ...)
{
    int saved = errno;
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    int64_t number = gw_texts_add_own(text);
    if (kind != GW_NOTE_INFO)
        print_once(number, text);
    gw_note_row *row = gw_record_begin(GW_NOTES);
    if (row) {
        *row = (gw_note_row){GW_NULL, GW_NULL, gw_now(), kind, number, count};
        gw_record_commit();
    }
    errno = saved;
}
