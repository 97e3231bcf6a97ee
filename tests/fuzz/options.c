/* Gives one text to every parser of an option's value, and checks what they make of it. */
#include <stdlib.h>
#include <string.h>

#include "base/rank_list.h"
#include "base/units.h"
#include "job/settings.h"
#include "launcher/inventory.h"

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void try_units(const char *text)
{
    int64_t value;
    double fraction;
    bool on;
    if (gw_parse_duration(text, &value) == GW_OK)
        require(value >= 0 && *gw_show_duration(value).text);
    if (gw_parse_size(text, &value) == GW_OK)
        require(value >= 0 && *gw_show_size(value).text);
    if (gw_parse_percentage(text, &fraction) == GW_OK)
        require(fraction >= 0 && *gw_show_percentage(fraction).text);
    if (gw_parse_count(text, 1, 1000, &value) == GW_OK)
        require(value >= 1 && value <= 1000);
    (void)gw_parse_switch(text, &on);
}

static void try_rank_list(const char *list)
{
    if (gw_rank_list_check(list) != GW_OK)
        return;
    int64_t first, last;
    const char *rest = list;
    for (int runs = 0; runs < 8 && gw_rank_list_next(&rest, &first, &last); runs++) {
        require(first <= last && gw_rank_list_has(list, first) && gw_rank_list_has(list, last));
        char *folded = gw_rank_list_fold((const int64_t[]){last, first}, 2);
        require(gw_rank_list_has(folded, first) && gw_rank_list_has(folded, last));
        free(folded);
    }
}

static void try_device_list(const char *list)
{
    gw_gpu gpus[] = {{.uuid = "GPU-8f6e0c1a-0000"}, {.uuid = "GPU-8f6e77b2-0000"}};
    gw_device devices[] = {{"0", &gpus[0]}, {"1", &gpus[1]}, {"MIG-51d3", NULL}};
    gw_inventory inventory = {.devices = {devices, GW_COUNT_OF(devices), GW_COUNT_OF(devices)}};
    gw_device_choice choice = {0};
    if (gw_inventory_pick(&inventory, list, strcspn(list, ":"), &choice) == GW_OK)
        GW_EACH (index, &choice)
            require(*index < GW_COUNT_OF(devices));
    free(choice.items);
}

/* putenv(), unlike setenv(), keeps no copy of each value for ever. */
static void try_setting(const char *variable, const char *text)
{
    char *assignment = gw_format("%s=%s", variable, text);
    putenv(assignment);
    gw_settings settings;
    (void)gw_settings_read(&settings);
    char folder[256];
    if (gw_settings_folder(&settings, "key", folder, sizeof folder) == GW_OK)
        require(strlen(folder) < sizeof folder);
    (void)gw_settings_record_rank(&settings, 3);
    (void)gw_settings_record_device(&settings, 1, "GPU-8f6e77b2-0000");
    gw_settings_free(&settings);
    unsetenv(variable);
    free(assignment);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    try_units(text);
    try_rank_list(text);
    try_device_list(text);
    for (size_t i = 0; gw_settings_option(i); i++)
        try_setting(gw_settings_option(i)->variable, text);
    free(text);
    return 0;
}
