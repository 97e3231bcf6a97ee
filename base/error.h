/* One status type. An error is described once, where it is found; callers pass the status up. */
#ifndef GW_BASE_ERROR_H
#define GW_BASE_ERROR_H

#define GW_PRINTF(text, first) __attribute__((format(printf, text, first)))

/* The values are the exit statuses of gpuwrap-merge and gpuwrap-report. */
typedef enum {
    GW_OK = 0,
    GW_FAILED = 1,
    GW_USAGE = 2,
} gw_status;

/* Keeps this thread's message, which names the file, the cause and what to do. The arguments may
 * include gw_error_message(). */
void gw_error_set(const char *format, ...) GW_PRINTF(1, 2);

/* The message that this thread set last. */
const char *gw_error_message(void);

#define gw_fail(...) (gw_error_set(__VA_ARGS__), GW_FAILED)
#define gw_fail_usage(...) (gw_error_set(__VA_ARGS__), GW_USAGE)

#endif
