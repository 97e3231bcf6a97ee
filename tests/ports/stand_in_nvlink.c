/* The NVLinks of the stand-in NVML, as on an H100: 18 of 26,562 MB/s. Between any two readings each
 * link sends 1 KiB and receives 2. The hot GPU's link 5 replays three packets each time, and goes
 * down after the second. With $STAND_IN_NO_NVLINK there are none. */
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    LINKS = 18,
    BAD_LINK = 5,
    INVALID_ARGUMENT = 2,
    NOT_SUPPORTED = 3,
    UNSIGNED_INT = 1,
    UNSIGNED_LONG_LONG = 3,
};

typedef struct {
    unsigned id, scope;
    long long stamp, latency;
    int type, result;
    unsigned long long value;
} field;

static unsigned long long readings[2];

int nvmlDeviceGetNvLinkState(const int *hot, unsigned link, int *is_active)
{
    readings[*hot] += link == 0;
    *is_active = !(*hot && link == BAD_LINK && readings[*hot] > 2);
    return link < LINKS ? 0 : INVALID_ARGUMENT;
}

static void answer(int hot, field *asked)
{
    unsigned long long links = asked->scope == UINT_MAX ? LINKS : 1;
    asked->type = UNSIGNED_LONG_LONG;
    asked->result = getenv("STAND_IN_NO_NVLINK") ? NOT_SUPPORTED : 0;
    if (asked->id == 90 || asked->id == 91) {
        asked->type = UNSIGNED_INT; /* the other half of the union is left undefined */
        asked->value = 0xdeadULL << 32 | (asked->id == 90 ? 26562 : LINKS);
    } else if (asked->id == 138 || asked->id == 139) {
        asked->value = (1000 + readings[hot]) * links * (asked->id - 137);
    } else if (asked->id >= 161 && asked->id <= 163 && asked->scope < LINKS) {
        asked->value = asked->id == 161 && hot && asked->scope == BAD_LINK ? 3 * readings[hot] : 7;
    } else {
        asked->result = NOT_SUPPORTED;
    }
}

int nvmlDeviceGetFieldValues(const int *hot, int count, field *fields)
{
    for (int i = 0; i < count; i++)
        answer(*hot, &fields[i]);
    return 0;
}
