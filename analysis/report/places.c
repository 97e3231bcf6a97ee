#include "analysis/report/places.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/report/phrase.h"

enum {
    IN_A_SENTENCE = 60,
    IN_A_TABLE = 120
};

char *gw_name_function(const gw_place *place, bool with_line, size_t width)
{
    char *whole;
    if (place->function)
        whole = gw_copy_text(place->function);
    else if (place->module && with_line && place->offset != GW_NULL)
        whole = gw_format("%s+0x%" PRIx64, place->module, place->offset);
    else
        whole = gw_copy_text(place->module ? place->module : "[unknown]");
    char *qualifier = strrchr(whole, ')');
    if (qualifier && strcmp(qualifier, ") const") == 0)
        qualifier[1] = '\0';
    char *name = gw_short_name(*whole ? whole : "?", width);
    free(whole);
    return name;
}

char *gw_name_source(const gw_place *place, bool with_line)
{
    const char *home = place->file ? place->file : place->function ? place->module : NULL;
    if (!home)
        return NULL;
    char *name = gw_short_name(home, IN_A_SENTENCE);
    if (!with_line || place->line == GW_NULL)
        return name;
    char *both = gw_format("%s:%" PRId64, name, place->line);
    free(name);
    return both;
}

char *gw_name_place(const gw_place *place, bool with_line)
{
    char *function = gw_name_function(place, with_line, IN_A_SENTENCE);
    char *source = gw_name_source(place, with_line);
    char *text = source ? gw_format("%s (%s)", function, source) : gw_copy_text(function);
    free(function);
    free(source);
    return text;
}

char *gw_name_total(const gw_path_total *total)
{
    return total->place
               ? gw_name_function(total->place, gw_total_has_line(total->place), IN_A_TABLE)
               : gw_short_name(*total->label ? total->label : "?", IN_A_TABLE);
}
