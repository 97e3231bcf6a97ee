#include "wrapper/core/settings.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

#include "base/log.h"

static pthread_once_t settings_once = PTHREAD_ONCE_INIT;
static gw_settings settings;
static atomic_bool has_settings;

static void read_settings(void)
{
    int saved = errno;
    if (gw_settings_read(&settings) != GW_OK)
        gw_log("%s; going on without it", gw_error_message());
    has_settings = true;
    errno = saved;
}

const gw_settings *gw_recorder_settings(void)
{
    if (!has_settings)
        pthread_once(&settings_once, read_settings);
    return &settings;
}
