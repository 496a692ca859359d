/* Looks at the command when it has long been silent, as cuda-triage ps would. */
#ifndef TRIAGE_RUN_LOOKOUT_H
#define TRIAGE_RUN_LOOKOUT_H

#include "options.h"
#include "snapshot/snapshot.h"

#include <stdint.h>
#include <sys/types.h>

struct lookout {
    /* The caller sets these. */
    const struct run_options *options;
    const struct snapshot *site;

    struct outlook *shared; /* with the child that looks; NULL until the first look */
    pid_t child;
    uint64_t output_bytes;
    double heard_at, next_look_at, pause;
    bool was_heard_during_look;
    bool has_counted_notice; /* output_bytes includes our own, which may go to the same file */
};

struct activity {
    pid_t command;
    uint64_t output_bytes;
    bool uses_gpu;
    bool gpu_is_idle; /* only --summary knows, and then wants the reason */
};

/* Call it now and then; it never waits. Returns true once the time of --stall has run out. */
bool lookout_tick(struct lookout *lookout, struct activity activity);
/* Ends any look. Adds the last one, if it tells where a failed command stood or why a GPU was idle.
 */
void lookout_finish(struct lookout *lookout, bool has_failed, bool was_underused,
                    struct snapshot *snapshot);

#endif
