#include <errno.h>
#include <unistd.h>

#include "base/path.h"
#include "tests/base/unit.h"

TEST(a_folder_is_found_after_a_move)
{
    static const char *const examples[][3] = {
        {"/usr/bin", "/usr/lib/gpuwrap", "/new/../lib/gpuwrap"},
        {"/usr/lib/x86_64/gpuwrap", "/usr/bin", "/new/../../../bin"},
        {"/opt/x//lib/", "/opt/x/lib64/gpuwrap", "/new/../lib64/gpuwrap"},
        {"/opt/x", "/opt/x/gpuwrap", "/new/gpuwrap"},
        {"/opt/x/gpuwrap", "/opt/x", "/new/../"},
        {"/a", "/b", "/new/../b"},
    };
    char found[64];
    for (size_t i = 0; i < GW_COUNT_OF(examples); i++) {
        gw_path_follow_move(examples[i][0], examples[i][1], "/new", found, sizeof found);
        assert_string_equal(found, examples[i][2]);
    }
    gw_path_follow_move("/a/b/c", "/d", "/new", found, 10);
    assert_string_equal(found, "/new/../.");
}

TEST(a_folder_leads_to_what_is_below_it)
{
    assert_true(gw_path_leads_to("/a/./b/", "/a//b/c"));
    assert_true(gw_path_leads_to("/a/b", "/a/b"));
    assert_false(gw_path_leads_to("/a/b", "/a/bc"));
    assert_false(gw_path_leads_to("/a/b", "/a/c"));
    assert_false(gw_path_leads_to("/a/b", "/a"));
}

TEST(folders_are_made_up_to_a_length)
{
    char top[] = "path-XXXXXX";
    assert_int_equal(chdir(mkdtemp(top)), 0);
    assert_true(gw_path_make_folders("a//b/c", 4));
    assert_int_equal(rmdir("a/b"), 0);
    assert_int_equal(rmdir("a"), 0);
    assert_false(gw_path_make_folders("/dev/null/a", 11));
    assert_int_equal(errno, ENOTDIR);
    assert_int_equal(chdir(".."), 0);
    assert_int_equal(rmdir(top), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_folder_is_found_after_a_move),
        cmocka_unit_test(a_folder_leads_to_what_is_below_it),
        cmocka_unit_test(folders_are_made_up_to_a_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
