/* cmocka, and what the unit tests share. */
#ifndef GW_TESTS_BASE_UNIT_H
#define GW_TESTS_BASE_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/error.h"
#include "base/number.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

static inline void assert_error_has(const char *part)
{
    if (!strstr(gw_error_message(), part))
        fail_msg("'%s' is not in: %s", part, gw_error_message());
}

/* Adds "A=1 B=2" to the environment. */
static inline void add_variables(const char *assignments)
{
    char *copy = strdup(assignments), *rest = copy;
    for (char *value; (value = strsep(&rest, " ")) && *value;) {
        const char *name = strsep(&value, "=");
        setenv(name, value ? value : "", 1);
    }
    free(copy);
}

static inline void set_environment(const char *assignments)
{
    clearenv();
    add_variables(assignments);
}

#endif
