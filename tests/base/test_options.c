#include "base/options.h"
#include "tests/base/unit.h"

enum {
    OUTPUT,
    FAIL_IF,
    FORCE,
    FORMAT
};

static const gw_option options[] = {
    [OUTPUT] = {"output", 'o', "FILE", "TEST_OUTPUT", .help = "where", .alias = "export-profile"},
    [FAIL_IF] = {"fail-if", 0, "TEST", .help = "when"},
    [FORCE] = {"force", 'f', NULL, "TEST_FORCE", .help = "whether"},
    [FORMAT] = {"format", 0, "NAME", .help = "how"},
};
static gw_command command = {"tool", "FILE", "Does it.", .options = options,
                             .option_count = GW_COUNT_OF(options)};
static gw_arguments parsed;

static gw_status parse(const char *line)
{
    static char copy[256], *words[16];
    char *rest = memcpy(copy, line, strlen(line) + 1);
    int count = 0;
    while ((words[count] = strsep(&rest, " ")))
        count++;
    gw_options_free(&parsed);
    return gw_options_parse(&command, count, words, &parsed);
}

TEST(options_and_operands_mix)
{
    set_environment("");
    assert_int_equal(parse("tool a -fo one --fail-if x b --export-profile=two --fail-if=y -- -c"),
                     GW_OK);
    assert_string_equal(gw_options_value(&parsed, OUTPUT), "two");
    assert_true(gw_options_is_on(&parsed, FORCE));
    assert_null(gw_options_value(&parsed, FORMAT));
    assert_string_equal(gw_options_nth(&parsed, FAIL_IF, 0), "x");
    assert_string_equal(gw_options_nth(&parsed, FAIL_IF, 1), "y");
    assert_null(gw_options_nth(&parsed, FAIL_IF, 2));
    assert_int_equal(parsed.operand_count, 3);
    assert_string_equal(parsed.operands[1], "b");
    assert_string_equal(parsed.operands[2], "-c");
}

TEST(a_program_keeps_its_own_options)
{
    set_environment("");
    command.runs_program = true;
    assert_int_equal(parse("tool -f app -o its --help"), GW_OK);
    command.runs_program = false;
    assert_null(gw_options_value(&parsed, OUTPUT));
    assert_false(parsed.answered);
    assert_int_equal(parsed.operand_count, 4);
}

TEST(a_variable_stands_in_for_its_option)
{
    set_environment("TEST_OUTPUT=there TEST_FORCE=0");
    assert_int_equal(parse("tool"), GW_OK);
    assert_string_equal(gw_options_value(&parsed, OUTPUT), "there");
    assert_false(gw_options_is_on(&parsed, FORCE));
    assert_int_equal(parse("tool -o here"), GW_OK);
    assert_string_equal(gw_options_nth(&parsed, OUTPUT, 0), "here");
    assert_null(gw_options_nth(&parsed, OUTPUT, 1));
}

TEST(mistakes_are_explained)
{
    static const char *const examples[][2] = {
        {"tool --ouptut=x", "unknown option --ouptut; did you mean --output?"},
        {"tool --failif x", "unknown option --failif; did you mean --fail-if?"},
        {"tool --for", "unknown option --for; did you mean --force?"},
        {"tool --zebra", "unknown option --zebra; see `tool --help`"},
        {"tool --=", "unknown option --; see `tool --help`"},
        {"tool -fz", "unknown option -z; see `tool --help`"},
        {"tool -o", "--output needs a value: --output FILE"},
        {"tool --format", "--format needs a value: --format NAME"},
        {"tool --force=1", "--force takes no value"},
    };
    for (size_t i = 0; i < GW_COUNT_OF(examples); i++) {
        assert_int_equal(parse(examples[i][0]), GW_USAGE);
        assert_string_equal(gw_error_message(), examples[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_and_operands_mix),
        cmocka_unit_test(a_program_keeps_its_own_options),
        cmocka_unit_test(a_variable_stands_in_for_its_option),
        cmocka_unit_test(mistakes_are_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
