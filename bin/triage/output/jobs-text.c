#include "jobs-text.h"

#include "triage/model/doing.h"

#include <stdint.h>
#include <string.h>
#include <sys/param.h>

enum { COLUMNS = 8, USUAL_FRAMES = 12 };

struct row {
    int gpu;
    const char *cells[COLUMNS];
};

struct rows {
    ARRAY_OF(struct row);
};

static const char *number_text(long long number, const char *unit)
{
    return number < 0 ? "-" : text_format("%lld%s", number, unit);
}

static const char *or_dash(const char *text)
{
    return *text ? text_printable(text) : "-";
}

static struct row row_of(const struct gpu_share *share, long long pid, const char *doing)
{
    return (struct row){share->gpu < 0 ? INT_MAX : share->gpu,
                        {number_text(share->gpu, ""), number_text(pid, ""), "-", "-", "-",
                         share->memory < 0 ? "-" : text_bytes(share->memory),
                         number_text(share->busy, "%"), text_printable(doing)}};
}

static void add_process(struct rows *rows, const struct watched_job *job,
                        const struct watched_process *process)
{
    static const struct gpu_share none = {NOT_KNOWN, NOT_KNOWN, NOT_KNOWN, .gpu_busy = NOT_KNOWN,
                                          .milliwatts = NOT_KNOWN};
    for (size_t i = 0; i == 0 || i < process->shares.count; i++) {
        struct row row = row_of(process->shares.count ? &process->shares.items[i] : &none,
                                process->pid, process_doing(job, process));
        row.cells[2] = or_dash(process->user);
        row.cells[3] = or_dash(*job->slurm_job ? job->slurm_job : job->container);
        row.cells[4] = number_text(process->rank, "");
        ARRAY_ADD(*rows, row);
    }
}

static struct rows rows_of(const struct report_jobs *jobs)
{
    struct rows rows = {0};
    ARRAY_ADD(rows, {-1, {"GPU", "PID", "USER", "JOB", "RANK", "MEMORY", "BUSY", "DOING"}});
    FOR_EACH (job, *jobs)
        FOR_EACH (process, job->watched.rows)
            add_process(&rows, &job->watched, *process);
    for (size_t i = 0; i < jobs->other_shares.count; i++) {
        long long pid = jobs->other_pids.items[i];
        ARRAY_ADD(rows,
                  row_of(&jobs->other_shares.items[i], pid,
                         pid < 0 ? "no process" : "not checked: it cannot be seen from here"));
    }
    for (size_t i = 1; i < rows.count; i++)
        for (size_t at = i; rows.items[at - 1].gpu > rows.items[at].gpu; at--) {
            struct row earlier = rows.items[at];
            rows.items[at] = rows.items[at - 1];
            rows.items[at - 1] = earlier;
        }
    return rows;
}

void print_job_table(FILE *stream, const struct report_jobs *jobs)
{
    static const bool is_text[COLUMNS] = {[2] = true, [3] = true};
    struct rows rows = rows_of(jobs);
    if (rows.count == 1) {
        fprintf(stream, "No GPU and no process that uses one was found.\n");
        return;
    }
    int widths[COLUMNS] = {0};
    FOR_EACH (row, rows)
        for (int i = 0; i < COLUMNS; i++)
            widths[i] = MAX(widths[i], (int)strlen(row->cells[i]));
    FOR_EACH (row, rows) {
        for (int i = 0; i < COLUMNS - 1; i++)
            fprintf(stream, "%*s  ", is_text[i] ? -widths[i] : widths[i], row->cells[i]);
        fprintf(stream, "%s\n", row->cells[COLUMNS - 1]);
    }
    if (jobs->left_out > 0)
        fprintf(stream, "%lld more processes were not looked at; name a job or a process.\n",
                jobs->left_out);
}

static void print_frames(FILE *stream, struct strings frames, size_t most)
{
    size_t at = 0;
    for (size_t shown = 0, end; at < frames.count && shown < most; shown++, at = end) {
        for (end = at + 1; end < frames.count && text_equals(frames.items[end], frames.items[at]);)
            end++;
        fprintf(stream, "      %s%s\n", text_printable(frame_shortened(frames.items[at])),
                end - at > 1 ? text_format(", %zu times", end - at) : "");
    }
    if (at < frames.count)
        fprintf(stream, "      and %zu more\n", frames.count - at);
}

static void print_every_thread(FILE *stream, const struct watched_process *process)
{
    FOR_EACH (thread, process->threads) {
        if (!thread_stack(thread).count)
            continue;
        fprintf(stream, "  %s, thread %lld (%s):\n", process_label(process), thread->id,
                text_printable(thread->name));
        print_frames(stream, thread->python, SIZE_MAX);
        if (thread->python.count && thread->native.count)
            fprintf(stream, "    native:\n");
        print_frames(stream, thread->native, SIZE_MAX);
    }
}

static void print_stacks(FILE *stream, const struct watched_job *job, bool shows_all)
{
    bool has_any = false;
    FOR_EACH (row, job->rows)
        has_any |= process_stack(*row).count > 0;
    if (has_any)
        fprintf(stream, "\nThe stacks of %s, with the innermost call first:\n",
                text_printable(job->name));
    FOR_EACH (group, fold_stacks(job)) {
        const struct watched_process *first = group->processes.items[0];
        if (!process_stack(first).count)
            continue;
        if (!shows_all || group->processes.count > 1)
            fprintf(stream, "  %s:\n", processes_label(group->processes));
        if (shows_all)
            print_every_thread(stream, first);
        else
            print_frames(stream, process_stack(first), USUAL_FRAMES);
    }
    FOR_EACH (helper, job->helpers)
        if (shows_all)
            print_every_thread(stream, *helper);
}

void print_job_details(FILE *stream, const struct report *report)
{
    const struct report_jobs *jobs = &report->jobs;
    FOR_EACH (job, *jobs) {
        const char *name = text_printable(job->watched.name);
        bool is_still = job->verdict == JOB_STUCK || job->verdict == JOB_NO_PROGRESS;
        if (is_still || jobs->shows_all_stacks)
            print_stacks(stream, &job->watched, jobs->shows_all_stacks);
        if (report->is_of_a_run && !is_still)
            continue;
        if (job->verdict == JOB_WORKING)
            fprintf(stream, "\nok: %s is working\n", name);
        else if (job->unchecked.count)
            fprintf(stream, "\n");
        FOR_EACH (line, job->unchecked)
            fprintf(stream, "not checked for %s: %s\n", name, *line);
    }
}
