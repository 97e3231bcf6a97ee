#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"

#define KIBI(power) (INT64_C(1) << 10 * (power))

typedef struct {
    const char *name;
    int64_t factor;
} unit;

/* Each list ends with a null name. The units for printing come first, in rising order. */
/* clang-format off */
static const unit time_units[] = {
    {"ns", 1}, {"us", 1000}, {"ms", 1000000}, {"s", GW_SECOND}, {"min", 60 * GW_SECOND},
    {"h", 3600 * GW_SECOND},
    {"", GW_SECOND}, {"m", 60 * GW_SECOND}, {"d", 86400 * GW_SECOND}, {NULL, 0},
};
static const unit size_units[] = {
    {"B", 1}, {"KiB", KIBI(1)}, {"MiB", KIBI(2)}, {"GiB", KIBI(3)}, {"TiB", KIBI(4)},
    {"", 1}, {"K", KIBI(1)}, {"M", KIBI(2)}, {"G", KIBI(3)}, {"T", KIBI(4)},
    {"kB", 1000}, {"MB", 1000000}, {"GB", 1000000000}, {"TB", 1000000000000}, {NULL, 0},
};
static const unit billionths[] = {{"%", 10000000}, {"", 1000000000}, {NULL, 0}};
/* clang-format on */

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

int64_t gw_scan_count(const char **text)
{
    int64_t count = is_digit(**text) ? 0 : GW_NULL;
    for (; is_digit(**text); (*text)++)
        if (count != GW_NULL && (__builtin_mul_overflow(count, 10, &count) ||
                                 __builtin_add_overflow(count, **text - '0', &count)))
            count = GW_NULL;
    return count;
}

/* A decimal number times its unit, or GW_NULL. strtod() would follow the program's locale. */
static int64_t quantity(const char *text, const unit *units)
{
    int64_t whole = text[0] == '.' && is_digit(text[1]) ? 0 : gw_scan_count(&text);
    double part = 0, place = 1;
    if (*text == '.')
        for (text++; is_digit(*text); text++) {
            place /= 10;
            part += place * (*text - '0');
        }
    text += *text == ' ';
    while (units->name && strcasecmp(units->name, text) != 0)
        units++;
    int64_t value;
    if (whole == GW_NULL || !units->name || __builtin_mul_overflow(whole, units->factor, &value) ||
        __builtin_add_overflow(value, (int64_t)(part * (double)units->factor + 0.5), &value))
        return GW_NULL;
    return value;
}

gw_status gw_parse_duration(const char *text, int64_t *nanoseconds)
{
    /* The limit leaves room to add two durations to a time. */
    int64_t value = quantity(text, time_units);
    if (value == GW_NULL || value > INT64_MAX / 4)
        return gw_fail_usage("'%s' is not a duration such as 250ms, 60s, 10m or 2h", text);
    *nanoseconds = value;
    return GW_OK;
}

gw_status gw_parse_size(const char *text, int64_t *bytes)
{
    int64_t value = quantity(text, size_units);
    if (value == GW_NULL)
        return gw_fail_usage("'%s' is not a size such as 512K, 100M or 2G", text);
    *bytes = value;
    return GW_OK;
}

gw_status gw_parse_percentage(const char *text, double *fraction)
{
    int64_t value = quantity(text, billionths);
    if (value == GW_NULL || (value > 1000000000 && !strchr(text, '%')))
        return gw_fail_usage("'%s' is not a percentage such as 5%% or 0.05", text);
    *fraction = (double)value / 1e9;
    return GW_OK;
}

gw_status gw_parse_count(const char *text, int64_t least, int64_t most, int64_t *count)
{
    const char *end = text;
    int64_t value = gw_scan_count(&end);
    if (*end || value < least || value > most)
        return gw_fail_usage("'%s' is not a whole number from %" PRId64 " to %" PRId64, text, least,
                             most);
    *count = value;
    return GW_OK;
}

gw_status gw_parse_switch(const char *text, bool *on)
{
    static const char *const words[] = {"0", "1", "off", "on", "no", "yes", "false", "true"};
    for (size_t i = 0; i < GW_COUNT_OF(words); i++)
        if (strcasecmp(text, words[i]) == 0) {
            *on = i % 2 == 1;
            return GW_OK;
        }
    return gw_fail_usage("'%s' is neither on nor off", text);
}

static gw_shown show(double value, const char *space, const char *name)
{
    double size = value < 0 ? -value : value;
    if (!(size < 1e15))
        return (gw_shown){"unknown"};
    int64_t step = 1;
    if (size >= 10)
        step = size >= 100 ? 100 : 10;
    int64_t hundredths = (int64_t)(size * 100 / (double)step + 0.5) * step;
    char decimals[4] = {'.', (char)('0' + hundredths / 10 % 10), (char)('0' + hundredths % 10)};
    if (hundredths % 10 == 0)
        decimals[hundredths % 100 ? 2 : 0] = '\0';

    gw_shown shown;
    snprintf(shown.text, sizeof shown.text, "%s%" PRId64 "%s%.1s%.3s",
             value < 0 && hundredths ? "-" : "", hundredths / 100, decimals, space, name);
    return shown;
}

static gw_shown show_scaled(int64_t value, const unit *units)
{
    if (value == GW_NULL)
        return show(NAN, "", "");
    double size = (double)(value < 0 ? -value : value);
    while (units[1].factor > units->factor && size >= 0.9995 * (double)units[1].factor)
        units++;
    return show((double)value / (double)units->factor, " ", units->name);
}

gw_shown gw_show_duration(int64_t nanoseconds)
{
    return show_scaled(nanoseconds, time_units);
}

gw_shown gw_show_size(int64_t bytes)
{
    return show_scaled(bytes, size_units);
}

gw_shown gw_show_percentage(double fraction)
{
    return show(fraction * 100, "", "%");
}
