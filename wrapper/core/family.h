/* A family is the process that gpuwrap started, its root, and all that descend from it. The root
 * may be a shell or torchrun, and any member may record, so a rank is not over until its root is:
 * the root takes leave for all. Members that outlive it do so themselves.
 *
 * Members tell the root of themselves in a file in /dev/shm, as it cannot know their folders. */
#ifndef GW_WRAPPER_CORE_FAMILY_H
#define GW_WRAPPER_CORE_FAMILY_H

#include "wrapper/core/identity.h"

/* When the library is loaded, before the program can change its environment. */
void gw_family_start(void);

/* Safe in a signal handler. */
bool gw_family_is_root(void);

/* Once the process has a trace. The first of the lowest rank says where the traces are. */
void gw_family_join(const gw_identity *identity);

/* Before an exec, after which the root would not know that it has recorded. */
void gw_family_remember_self(void);

/* At an orderly end. If the family ends with it, tells wrapper/core/auto_merge.h of its ranks.
 * False if no member has recorded. May block on the disk. */
bool gw_family_leave(void);

/* For a root in whose family nobody woke. */
void gw_family_say_why_idle(void);

#endif
