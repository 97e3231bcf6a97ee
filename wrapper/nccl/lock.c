#include "wrapper/nccl/lock.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void gw_nccl_lock(void)
{
    pthread_mutex_lock(&lock);
}

void gw_nccl_unlock(void)
{
    pthread_mutex_unlock(&lock);
}
