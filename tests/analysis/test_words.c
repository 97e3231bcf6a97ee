#include "analysis/report/phrase.h"
#include "tests/base/unit.h"

static void expect(char *text, const char *expected)
{
    assert_string_equal(text, expected);
    free(text);
}

TEST(names_lose_what_says_least)
{
    const char *name = "void at::native::fill<4, at::Functor<float>, std::array<char*, 1ul> >(int)";
    expect(gw_short_name(name, 80),
           "at::native::fill<4, at::Functor<float>, std::array<char*, 1ul> >");
    expect(gw_short_name(name, 50), "fill<4, Functor<float>, array<char*, 1ul> >");
    expect(gw_short_name(name, 30), "fill<4, Functor<>, array<> >");
    expect(gw_short_name(name, 18), "fill<4, Functor...");
    expect(gw_short_name("Memcpy HtoD (Pinned -> Device)", 40), "Memcpy HtoD (Pinned -> Device)");
    expect(gw_short_name("ääääää_öööööö", 9), "äää...ööö");
    expect(gw_short_name("a\033[2J\xff", 40), "a?[2J?");
    expect(gw_short_ranks("0-3,7,9,11-20", 6), "0-3,7 and 11 more");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_lose_what_says_least)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
