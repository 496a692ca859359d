#include "guard.h"

void print_guard_coverage(FILE *stream, const struct guard_coverage *guard)
{
    if (guard->processes <= 0) {
        fprintf(stream, "The guard checked nothing: no process that it could watch allocated "
                        "memory on a GPU.\n");
        return;
    }
    fprintf(stream, "The guard checked %lld allocation%s%s%s.", guard->fenced,
            text_plural(guard->fenced),
            guard->processes > 1 ? text_format(" in %lld processes", guard->processes) : "",
            guard->has_found || !guard->fenced ? "" : ", and found no mistake");
    struct strings others = {0};
    FOR_EACH (kind, guard->unfenced)
        if (kind->count)
            strings_add(&others, "%lld %s", kind->count, kind->words);
    if (others.count)
        fprintf(stream, " Not checked: %s.", text_join(others, ", "));
    if (guard->shared > 0)
        fprintf(stream, " Shared between processes: %lld.", guard->shared);
    if (guard->kept > 0)
        fprintf(stream, " Never freed, since a graph may use them: %lld.", guard->kept);
    if (guard->cut_short && !guard->has_found)
        fprintf(
            stream,
            " A small overrun may have been missed: %lld process%s ended before the last check.",
            guard->cut_short, guard->cut_short > 1 ? "es" : "");
    fputc('\n', stream);
}

json_t *guard_to_json(const struct guard_coverage *guard)
{
    json_t *unfenced = json_object();
    FOR_EACH (kind, guard->unfenced)
        json_object_set_new(unfenced, kind->name, json_integer(kind->count));
    return json_pack("{ss sI sI so sI sI sI sI}", "mode", guard->mode, "processes",
                     (json_int_t)guard->processes, "fenced", (json_int_t)guard->fenced,
                     "not_fenced", unfenced, "shared", (json_int_t)guard->shared, "kept_for_graphs",
                     (json_int_t)guard->kept, "extra_bytes", (json_int_t)guard->extra_bytes,
                     "cut_short", (json_int_t)guard->cut_short);
}
