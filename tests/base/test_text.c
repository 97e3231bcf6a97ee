#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "tests/base/unit.h"

TEST(only_well_formed_characters_have_a_length)
{
    static const struct {
        const char *text;
        size_t length;
    } examples[] = {
        {"", 0},
        {"a", 1},
        {"\xc3\xa9", 2},
        {"\xe2\x82\xac", 3},
        {"\xf4\x8f\xbf\xbf", 4},
        {"\x80", 0},
        {"\xc0\xaf", 0},
        {"\xe0\x9f\xbf", 0},
        {"\xed\xa0\x80", 0},
        {"\xf4\x90\x80\x80", 0},
        {"\xe2\x82", 0},
    };
    for (size_t i = 0; i < GW_COUNT_OF(examples); i++)
        assert_int_equal(gw_text_character_length(examples[i].text), examples[i].length);
}

TEST(bad_bytes_and_controls_are_replaced)
{
    char broken[] = "\xc3\xa9\xff\x1b\xe2\x82";
    gw_text_make_utf8(broken);
    assert_string_equal(broken, "\xc3\xa9?\x1b??");
    char controls[] = "\x1b[2J\n\x7f \xc2\x9b \xc2\xa0";
    gw_text_make_printable(controls, true);
    assert_string_equal(controls, "?[2J\n? ?? \xc2\xa0");
    gw_text_make_printable(controls, false);
    assert_null(strchr(controls, '\n'));
}

TEST(an_error_can_quote_the_one_before)
{
    assert_int_equal(gw_fail("no room"), GW_FAILED);
    assert_int_equal(gw_fail_usage("a.gwt: %s", gw_error_message()), GW_USAGE);
    assert_string_equal(gw_error_message(), "a.gwt: no room");
}

static size_t logged(const char *text, char *line, size_t size)
{
    int ends[2], saved = dup(STDERR_FILENO);
    assert_int_equal(pipe(ends), 0);
    dup2(ends[1], STDERR_FILENO);
    errno = EDOM;
    gw_log("%s", text);
    int after = errno;
    dup2(saved, STDERR_FILENO);
    assert_int_equal(after, EDOM);
    ssize_t length = read(ends[0], line, size - 1);
    line[length > 0 ? length : 0] = '\0';
    close(ends[0]);
    close(ends[1]);
    close(saved);
    return strlen(line);
}

TEST(a_message_is_one_harmless_line)
{
    char line[8192];
    logged("kernel \x1b[31m", line, sizeof line);
    assert_string_equal(line, "gpuwrap: kernel ?[31m\n");
    char *endless = gw_format("%10000d", 1);
    size_t length = logged(endless, line, sizeof line);
    assert_in_range(length, 1000, 4096);
    assert_ptr_equal(strchr(line, '\n'), line + length - 1);
    free(endless);
}

TEST(a_shell_word_is_quoted_only_where_it_must_be)
{
    char word[GW_SHELL_WORD_SIZE(2)];
    assert_string_equal(gw_text_shell_word("run/a-1.gwt", word, sizeof word), "run/a-1.gwt");
    assert_string_equal(gw_text_shell_word("", word, sizeof word), "''");
    assert_string_equal(gw_text_shell_word("a $b", word, sizeof word), "'a $b'");
    assert_string_equal(gw_text_shell_word("''", word, sizeof word), "''\\'''\\'''");
    assert_string_equal(gw_text_shell_word("a long name", word, sizeof word), "'a lon'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_well_formed_characters_have_a_length),
        cmocka_unit_test(bad_bytes_and_controls_are_replaced),
        cmocka_unit_test(a_shell_word_is_quoted_only_where_it_must_be),
        cmocka_unit_test(an_error_can_quote_the_one_before),
        cmocka_unit_test(a_message_is_one_harmless_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
