#include "stubs.h"

static void advise_removing(struct finding *f, const struct job *job, struct strings stubs)
{
    struct strings entries = text_split(job->search_path.entries, ":"), others = {0};
    FOR_EACH (entry, entries)
        if (!strings_have(stubs, *entry))
            ARRAY_ADD(others, *entry);
    const char *path = text_shell_word(job->path);
    bool is_rpath = text_equals(job->search_path.tag, ORIGIN_RPATH);
    finding_fix(f, "Link it again with that directory in -L only, not in -rpath");
    if (others.count)
        finding_fix(f, "Or: patchelf %s--set-rpath %s %s", is_rpath ? "--force-rpath " : "",
                    text_shell_word(text_join(others, ":")), path);
    else
        finding_fix(f, "Or: patchelf --remove-rpath %s", path);
}

void judge_stubs(const struct job_check *check)
{
    const struct job_search_path *search = &check->job.search_path;
    const struct job_binary *binary = check->job.binaries.items;
    struct strings stubs = text_split(search->stubs, ":");
    struct strings with_libcuda = text_split(search->stubs_with_libcuda, ":");
    /* Unlike an RPATH, a RUNPATH does not reach what a shared runtime loads in its turn. */
    bool applies = text_equals(search->tag, ORIGIN_RPATH) || search->needs_libcuda ||
                   !*binary->runtime_library;
    bool loads_stub = applies && with_libcuda.count;
    /* A package's user cannot link it again, so only real harm is worth a word. */
    if (!stubs.count || (*binary->package && !loads_stub))
        return;
    struct finding *f = finding_add(
        check->findings, CAUSE_LIBCUDA_STUB, job_subject(check, NULL),
        "the %s of %s names a stubs directory, so it %s the toolkit's stub in place of the driver "
        "(error 34)",
        search->tag, job_label(check, NULL), loads_stub ? "will load" : "could load");
    f->who = *binary->package ? WHO_USER : WHO_AUTHOR;
    f->severity = loads_stub ? SEVERITY_ERROR : SEVERITY_WARNING;
    FOR_EACH (entry, stubs)
        finding_evidence(f, "%s has %s, %s", search->tag, *entry,
                         strings_have(with_libcuda, *entry)
                             ? "which holds libcuda.so.1"
                             : "which has no libcuda.so.1 on this machine");
    if (*binary->package)
        finding_fix(f, "Take libcuda.so.1 out of that directory: linking needs only libcuda.so");
    else
        advise_removing(f, &check->job, stubs);
}
