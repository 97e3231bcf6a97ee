#include "merge/import/decimal.h"

#include <stdbool.h>
#include <string.h>

enum {
    MAX_EXPONENT = 9999,
    DIGITS_THAT_CANNOT_WRAP = 19,
};

static const char *after_digits(const char *at, const char *end)
{
    while (at < end && *at >= '0' && *at <= '9')
        at++;
    return at;
}

/* Reads all of "e-12", or nothing at all, which means 0. */
static int64_t parse_exponent(const char *at, const char *end)
{
    if (at == end)
        return 0;
    if ((*at != 'e' && *at != 'E') || ++at == end)
        return GW_NULL;
    int sign = *at == '-' ? -1 : 1;
    at += *at == '-' || *at == '+';
    if (at == end || after_digits(at, end) != end)
        return GW_NULL;
    int64_t exponent = 0;
    for (; at < end; at++)
        exponent = gw_min(exponent * 10 + (*at - '0'), MAX_EXPONENT);
    return sign * exponent;
}

/* The first `count` digits, continued with zeros and rounded by the one that follows. */
static int64_t leading_digits(const char *at, const char *end, int64_t count)
{
    int64_t value = 0;
    for (; count >= 0; count--) {
        at += at < end && *at == '.';
        int digit = at < end ? *at++ - '0' : 0;
        if (count == 0)
            value += digit >= 5;
        else if (value > GW_DECIMAL_LIMIT / 10)
            return GW_NULL;
        else
            value = value * 10 + digit;
    }
    return value < GW_DECIMAL_LIMIT ? value : GW_NULL;
}

/* The usual forms, "12" and "12.345", in one pass; GW_NULL for what needs rounding or more care. */
static int64_t parse_plain(const char *at, const char *end, int shift)
{
    const char *first = at, *point = end;
    uint64_t value = 0;
    for (; at < end; at++) {
        unsigned digit = (unsigned)(*at - '0');
        if (digit <= 9)
            value = value * 10 + digit;
        else if (*at == '.' && point == end)
            point = at;
        else
            return GW_NULL;
    }
    int64_t zeros = shift - (point < end ? end - point - 1 : 0);
    if (point == first || zeros < 0 || point - first + shift > DIGITS_THAT_CANNOT_WRAP)
        return GW_NULL;
    while (zeros-- > 0)
        value *= 10;
    return value < GW_DECIMAL_LIMIT ? (int64_t)value : GW_NULL;
}

int64_t gw_decimal_parse(const char *text, size_t length, int shift)
{
    const char *end = text + length;
    int64_t plain = parse_plain(text, end, shift);
    if (plain != GW_NULL)
        return plain;
    bool negative = length > 0 && *text == '-';
    const char *first = text + negative;
    const char *point = after_digits(first, end);
    const char *last = point < end && *point == '.' ? after_digits(point + 1, end) : point;
    int64_t exponent = parse_exponent(last, end);
    if (point == first || exponent == GW_NULL)
        return GW_NULL;
    int64_t value = leading_digits(first, last, point - first + exponent + shift);
    return negative && value != GW_NULL ? -value : value;
}

int64_t gw_decimal_next(const char **cursor)
{
    static const char digits[] = "0123456789";
    const char *first = *cursor + strcspn(*cursor, digits);
    size_t length = strspn(first, digits);
    *cursor = first + length;
    /* Tools that rewrite JSON may turn 8 into 8.0. */
    if (strncmp(*cursor, ".0", 2) == 0 && strspn(*cursor + 2, digits) == 0)
        *cursor += 2;
    return gw_decimal_parse(first, length, 0);
}

int64_t gw_decimal_times(int64_t a, int64_t b)
{
    int64_t product;
    if (a < 0 || b < 0 || __builtin_mul_overflow(a, b, &product) || product >= GW_DECIMAL_LIMIT)
        return GW_NULL;
    return product;
}
