#include <limits.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/path.h"
#include "gpu/cupti_places.h"
#include "tests/base/unit.h"

static char top[PATH_MAX], found[PATH_MAX];

static int enter_empty_folder(void **state)
{
    (void)state;
    const char *scratch = getenv("TMPDIR");
    snprintf(top, sizeof top, "%s/toolkit-XXXXXX", scratch ? scratch : "/tmp");
    return !mkdtemp(top) || chdir(top) || !getcwd(top, sizeof top);
}

static void plant(const char *path)
{
    assert_true(gw_path_make_folders(path, (size_t)(strrchr(path, '/') - path)));
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fclose(file);
}

static bool is_planted(void *unused, const char *path)
{
    (void)unused;
    return realpath(path, found) && gw_path_leads_to(top, found);
}

static const char *search(const char *named, const char *runtime)
{
    return gw_cupti_search(named, runtime, is_planted, NULL) ? found + strlen(top) + 1 : "none";
}

static bool is_arm(void)
{
    struct utsname machine;
    return uname(&machine) == 0 && strcmp(machine.machine, "aarch64") == 0;
}

TEST(a_toolkit_for_two_processors_gives_the_cupti_of_this_one)
{
    static const char arm[] = "targets/sbsa-linux/lib/libcupti.so.13";
    static const char x86[] = "targets/x86_64-linux/lib/libcupti.so.13";
    plant(arm);
    plant(x86);
    assert_string_equal(search(".", NULL), is_arm() ? arm : x86);
}

TEST(extras_are_found_from_a_runtime_in_a_target)
{
    static const char cupti[] = "extras/CUPTI/lib64/libcupti.so.12";
    const char *target = is_arm() ? "targets/sbsa-linux/lib" : "targets/x86_64-linux/lib";
    char runtime[PATH_MAX];
    snprintf(runtime, sizeof runtime, "%s/libcudart.so.12", target);
    plant(cupti);
    plant(runtime);
    assert_int_equal(symlink(target, "lib64"), 0);
    assert_string_equal(search(NULL, runtime), cupti);
    assert_string_equal(search(NULL, "lib64/libcudart.so.12"), cupti);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_toolkit_for_two_processors_gives_the_cupti_of_this_one,
                               enter_empty_folder),
        cmocka_unit_test_setup(extras_are_found_from_a_runtime_in_a_target, enter_empty_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
