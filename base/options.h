/* Command lines, each described by one table. Allocates with base/memory.h, so wrapper/ may use
 * only the type gw_option. */
#ifndef GW_BASE_OPTIONS_H
#define GW_BASE_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

typedef struct {
    const char *name;     /* without its dashes */
    char letter;          /* or 0 */
    const char *value;    /* what the help calls its value; NULL for a switch */
    const char *variable; /* stands in for the option where that is not given; or NULL */
    const char *help;     /* NULL keeps it out of the help */
    const char *heading;  /* starts a section of the help before it; or NULL */
    const char *alias;    /* a second long name; or NULL */
} gw_option;

/* Every command also has -h, --help, -V and --version. */
typedef struct {
    const char *name;
    const char *usage;  /* what follows the name, as in "[OPTION]... FILE" */
    const char *about;  /* printed before the options, as it is */
    const char *footer; /* printed after them; or NULL */
    const gw_option *options;
    size_t option_count;
    bool runs_program; /* options end at the first operand */
} gw_command;

typedef struct {
    size_t option;     /* its index in the table */
    const char *value; /* "1" for a switch */
    bool by_letter;
} gw_argument;

/* Its texts are those of argv and the environment. */
typedef struct {
    const gw_command *command;
    gw_argument *given; /* in the order of the command line */
    size_t given_count;
    char **operands; /* ends with NULL */
    size_t operand_count;
    bool answered; /* the help or the version was printed, and nothing is left to do */
} gw_arguments;

/* May reorder argv. Fails with GW_USAGE, and there is then nothing to free. */
gw_status gw_options_parse(const gw_command *command, int argc, char **argv,
                           gw_arguments *arguments);

/* The option's last value, else that of its variable if that is not empty, else NULL. */
const char *gw_options_value(const gw_arguments *arguments, size_t option);

/* The value that a repeatable option had the `n`th time, from 0; NULL after the last. */
const char *gw_options_nth(const gw_arguments *arguments, size_t option, size_t n);

/* Whether a switch was given, or its variable says yes. */
bool gw_options_is_on(const gw_arguments *arguments, size_t option);

void gw_options_free(gw_arguments *arguments);

#endif
