#include "base/options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/units.h"
#include "config.h"

enum {
    FIRST_LONG_CODE = 256, /* getopt's code for a long option is this plus its index */
    LONGEST_NAME = 64,
    HELP_INDENT = 30,
    HELP_WIDTH = 80,
};

static const gw_option built_in[] = {
    {.name = "help", .letter = 'h', .help = "print this help", .heading = "About"},
    {.name = "version", .letter = 'V', .help = "print the version"},
};

static size_t count_of(const gw_command *command)
{
    return command->option_count + GW_COUNT_OF(built_in);
}

static const gw_option *option_at(const gw_command *command, size_t index)
{
    return index < command->option_count ? &command->options[index]
                                         : &built_in[index - command->option_count];
}

/* Prints words from `column` on, wrapped and indented, and returns the column after them. */
static int print_words(const char *text, int column)
{
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (column > HELP_INDENT && column + 1 + length > HELP_WIDTH)
            column = printf("\n") - 1;
        column +=
            printf("%*s%.*s", column < HELP_INDENT ? HELP_INDENT - column : 1, "", length, text);
        text += length + (text[length] == ' ');
    }
    return column;
}

static void print_option(const gw_option *option)
{
    int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    column += printf("--%s", option->name);
    if (option->alias)
        column += printf(", --%s", option->alias);
    if (option->value)
        column += printf(" %s", option->value);
    if (column > HELP_INDENT - 2)
        column = printf("\n") - 1;
    column = print_words(option->help, column);
    if (option->variable) {
        char *variable = gw_format("[%s]", option->variable);
        print_words(variable, column);
        free(variable);
    }
    putchar('\n');
}

static void print_help(const gw_command *command)
{
    printf("Usage: %s %s\n%s\n", command->name, command->usage, command->about);
    for (size_t i = 0; i < count_of(command); i++) {
        const gw_option *option = option_at(command, i);
        if (option->heading || i == 0)
            printf("\n%s:\n", option->heading ? option->heading : "Options");
        if (option->help)
            print_option(option);
    }
    if (command->footer)
        printf("\n%s\n", command->footer);
}

/* The number of letters to add, drop or change to turn one name into the other. */
static int64_t edit_distance(const char *typed, size_t length, const char *name)
{
    int64_t row[LONGEST_NAME + 1];
    for (size_t i = 0; i <= length; i++)
        row[i] = (int64_t)i;
    for (; *name; name++) {
        int64_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            int64_t changed = diagonal + (typed[i - 1] != *name);
            diagonal = row[i];
            row[i] = gw_min(changed, gw_min(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

/* The option that `typed` begins or nearly spells, or NULL. */
static const char *nearest_name(const gw_command *command, const char *typed, size_t length)
{
    const char *nearest = NULL;
    int64_t least = 2 + (int64_t)length / 5;
    for (size_t i = 0; i < count_of(command) && length > 0 && length <= LONGEST_NAME; i++) {
        const char *name = option_at(command, i)->name;
        int64_t distance = strncmp(name, typed, length) ? edit_distance(typed, length, name) : 0;
        if (distance < least) {
            least = distance;
            nearest = name;
        }
    }
    return nearest;
}

/* The index of the option that getopt means by `code`, or count_of(). */
static size_t index_of(const gw_command *command, int code)
{
    if (code >= FIRST_LONG_CODE)
        return (size_t)(code - FIRST_LONG_CODE);
    size_t index = 0;
    while (index < count_of(command) && (!code || option_at(command, index)->letter != code))
        index++;
    return index;
}

static gw_status explain_refusal(const gw_command *command, const char *word)
{
    size_t index = index_of(command, optopt);
    if (index < count_of(command)) {
        const gw_option *option = option_at(command, index);
        if (option->value)
            return gw_fail_usage("--%s needs a value: --%s %s", option->name, option->name,
                                 option->value);
        return gw_fail_usage("--%s takes no value", option->name);
    }
    if (optopt)
        return gw_fail_usage("unknown option -%c; see `%s --help`", optopt, command->name);
    int length = (int)strcspn(word, "=");
    const char *nearest = nearest_name(command, word + 2, (size_t)length - 2);
    if (nearest)
        return gw_fail_usage("unknown option %.*s; did you mean --%s?", length, word, nearest);
    return gw_fail_usage("unknown option %.*s; see `%s --help`", length, word, command->name);
}

static struct option *long_options(const gw_command *command)
{
    struct option *all = gw_allocate(2 * count_of(command) + 1, sizeof *all), *next = all;
    for (size_t i = 0; i < count_of(command); i++) {
        const gw_option *option = option_at(command, i);
        int takes = option->value ? required_argument : no_argument;
        *next++ = (struct option){option->name, takes, NULL, FIRST_LONG_CODE + (int)i};
        if (option->alias)
            *next++ = (struct option){option->alias, takes, NULL, FIRST_LONG_CODE + (int)i};
    }
    return all;
}

static char *short_options(const gw_command *command)
{
    char *all = gw_allocate(2 * count_of(command) + 3, 1), *next = all;
    if (command->runs_program)
        *next++ = '+';
    *next++ = ':';
    for (size_t i = 0; i < count_of(command); i++) {
        const gw_option *option = option_at(command, i);
        if (option->letter)
            *next++ = option->letter;
        if (option->letter && option->value)
            *next++ = ':';
    }
    return all;
}

static void take(gw_arguments *arguments, size_t index, bool by_letter)
{
    const gw_command *command = arguments->command;
    if (index < command->option_count) {
        arguments->given =
            gw_reallocate(arguments->given, arguments->given_count + 1, sizeof *arguments->given);
        arguments->given[arguments->given_count++] =
            (gw_argument){index, optarg ? optarg : "1", by_letter};
        return;
    }
    if (option_at(command, index)->letter == 'h')
        print_help(command);
    else
        printf("%s %s\n", command->name, PACKAGE_VERSION);
    arguments->answered = true;
}

gw_status gw_options_parse(const gw_command *command, int argc, char **argv,
                           gw_arguments *arguments)
{
    struct option *names = long_options(command);
    char *letters = short_options(command);
    gw_arguments parsed = {.command = command};
    gw_status status = GW_OK;
    optind = 0;
    while (status == GW_OK && !parsed.answered) {
        int code = getopt_long(argc, argv, letters, names, NULL);
        if (code == -1)
            break;
        if (code == '?' || code == ':')
            status = explain_refusal(command, argv[optind - 1]);
        else
            take(&parsed, index_of(command, code), code < FIRST_LONG_CODE);
    }
    free(letters);
    free(names);
    if (status != GW_OK) {
        gw_options_free(&parsed);
        return status;
    }
    parsed.operands = argv + optind;
    parsed.operand_count = (size_t)(argc - optind);
    *arguments = parsed;
    return GW_OK;
}

const char *gw_options_value(const gw_arguments *arguments, size_t option)
{
    for (size_t i = arguments->given_count; i-- > 0;)
        if (arguments->given[i].option == option)
            return arguments->given[i].value;
    const char *variable = arguments->command->options[option].variable;
    const char *value = variable ? getenv(variable) : NULL;
    return value && *value ? value : NULL;
}

const char *gw_options_nth(const gw_arguments *arguments, size_t option, size_t n)
{
    size_t seen = 0;
    for (size_t i = 0; i < arguments->given_count; i++)
        if (arguments->given[i].option == option && seen++ == n)
            return arguments->given[i].value;
    return n == 0 ? gw_options_value(arguments, option) : NULL;
}

bool gw_options_is_on(const gw_arguments *arguments, size_t option)
{
    const char *value = gw_options_value(arguments, option);
    bool on = false;
    return value && gw_parse_switch(value, &on) == GW_OK && on;
}

void gw_options_free(gw_arguments *arguments)
{
    free(arguments->given);
    *arguments = (gw_arguments){0};
}
