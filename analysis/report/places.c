#include "analysis/report/places.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/report/phrase.h"

enum {
    IN_A_SENTENCE = 60,
    IN_A_TABLE = 120
};

/* Cython calls a.B.f "__pyx_pw_1a_1B_7f": each part has its length in front, the last a serial
 * number. */
static void write_python_name(char *out, const char *parts)
{
    for (;;) {
        char *name;
        size_t length = strtoul(parts, &name, 10);
        if (length >= strlen(name) || name[length] != '_' ||
            !isdigit((unsigned char)name[length + 1])) {
            memmove(out, name, strlen(name) + 1);
            return;
        }
        memmove(out, name, length);
        out += length;
        *out++ = '.';
        parts = name + length + 1;
    }
}

/* As the source has it. GCC makes a function of each OpenMP region, and gfortran puts the module in
 * front of a name. */
static char *name_in_source(const char *symbol)
{
    static const char cython[] = "__pyx_pw_", module[] = "_MOD_";
    const char *in_module = strncmp(symbol, "__", 2) == 0 ? strstr(symbol, module) : NULL;
    char *name = gw_copy_text(in_module ? in_module + strlen(module) : symbol);
    char *region = strstr(name, " [clone ._omp_fn.");
    if (region || (region = strstr(name, "._omp_fn.")))
        *region = '\0';
    if (strncmp(name, cython, strlen(cython)) == 0)
        write_python_name(name, name + strlen(cython));
    return name;
}

char *gw_name_function(const gw_place *place, bool with_line, size_t width)
{
    char *whole;
    if (place->function)
        whole = place->is_python ? gw_copy_text(place->function) : name_in_source(place->function);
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
