/* A network port, or all NVLinks of a GPU, and what two readings of its counters tell. */
#ifndef GW_WRAPPER_NETWORK_PORT_H
#define GW_WRAPPER_NETWORK_PORT_H

#include "format/schema.h"

enum {
    GW_MOST_ERROR_COUNTERS = 9
};

/* Counters as they stand. What cannot be read is GW_NULL. */
typedef struct {
    int64_t time;
    int64_t rate;           /* bits a second */
    int64_t links;          /* that are up */
    int64_t sent, received; /* in the port's `unit` */
    int64_t downs;
    int64_t errors[GW_MOST_ERROR_COUNTERS];
} gw_port_reading;

typedef struct gw_port gw_port;
struct gw_port {
    char name[80];
    gw_port_kind kind;
    int64_t unit; /* bytes */
    const char *error_names[GW_MOST_ERROR_COUNTERS];
    /* Fills what it can of a reading that is all null. */
    void (*read)(gw_port *port, gw_port_reading *reading);
    union {
        struct {
            char folder[256];
            bool is_virtual;
        } sysfs;
        struct {
            void *gpu;
            unsigned links;
        } nvlink;
    };
};

gw_port_reading gw_port_read(gw_port *port, int64_t now);

/* Fills a row but for its texts, and returns the name of the error counter that rose most, or NULL.
 */
const char *gw_port_compare(const gw_port *port, const gw_port_reading *before,
                            const gw_port_reading *after, gw_port_row *row);

/* The sum of those that are known; GW_NULL if neither is, or if it is too large to be true. */
int64_t gw_port_add_counts(int64_t a, int64_t b);

#endif
