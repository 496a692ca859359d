#include "history.h"

#include "common/cli.h"
#include "common/json.h"
#include "print-history.h"
#include "triage/summarize/lines.h"
#include "triage/summarize/rejoin.h"

#include <errno.h>
#include <fts.h>
#include <string.h>

static struct history history;
static struct rejoiner rejoiner = {.take = history_take, .context = &history};
static size_t unread_files;

static void take_line(void *unused, const char *line, size_t length)
{
    (void)unused;
    if (!history_take_syslog(&history, line))
        rejoin_line(&rejoiner, line, length);
}

static const char *read_file(const char *path)
{
    POOL_SCOPE;
    static char problem[8192];
    const char *text = lines_read(path, take_line, NULL);
    rejoin_end(&rejoiner);
    return text && snprintf(problem, sizeof problem, "%s", text) ? problem : NULL;
}

static int compare_entries(const FTSENT **one, const FTSENT **other)
{
    return strcmp((*one)->fts_name, (*other)->fts_name);
}

/* Any user may write there, so links and pipes are left out, and one bad file hides no other. */
static void read_directory(char *path)
{
    FTS *tree = fts_open((char *[]){path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
                         compare_entries);
    for (const FTSENT *entry; (entry = fts_read(cli_allocated(tree)));) {
        const char *problem = entry->fts_info == FTS_F ? read_file(entry->fts_path) : NULL;
        if (problem)
            cli_complain("%s", problem);
        else if (entry->fts_errno)
            cli_complain("cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
        unread_files += problem || entry->fts_errno;
    }
    fts_close(tree);
}

/* Returns how much of the input was lost. */
static size_t complain_of_losses(void)
{
    size_t damaged = history.damaged_reports + rejoiner.damaged_reports;
    if (damaged)
        cli_complain("skipped %zu cut or garbled report%s", damaged,
                     text_plural((long long)damaged));
    if (history.newer_reports)
        cli_complain("skipped %zu report%s with a schema above %d; use a newer cuvet to summarize",
                     history.newer_reports, text_plural((long long)history.newer_reports),
                     JSON_SCHEMA);
    if (history.unplaced_xids)
        cli_complain(
            "skipped %zu Xid%s without a date and a host, which syslog and journalctl give",
            history.unplaced_xids, text_plural((long long)history.unplaced_xids));
    return damaged + history.newer_reports + history.unplaced_xids + unread_files;
}

int summarize_history(char *const *paths, long long since, bool as_json)
{
    history.since = since;
    for (; *paths; paths++) {
        const char *problem = NULL;
        if (lines_is_directory(*paths))
            read_directory(*paths);
        else if ((problem = read_file(*paths)))
            cli_refuse("%s", problem);
    }
    size_t lost = complain_of_losses();
    if (!history.reports && !history.xids && !history.earlier_inputs)
        cli_refuse("no record, report or Xid in the input: nothing has failed, cuvet.conf does "
                   "not set record, or the nodes cannot write there (see journalctl -t "
                   "cuvet-record on one)");
    static struct ranking ranking;
    ranking = history_judge(&history);
    int status = ranking.findings.count ? STATUS_FAILED : lost ? STATUS_NO_VERDICT : STATUS_OK;
    if (!as_json) {
        print_history(stdout, &history, &ranking);
        return status;
    }
    json_t *result = json_new_result(cli_name());
    json_merge(result, json_pack("{ss sI}", "status",
                                 status == STATUS_FAILED ? "error"
                                 : lost                  ? "unknown"
                                                         : "ok",
                                 "lost_inputs", (json_int_t)lost));
    json_merge(result, history_to_json(&history, &ranking));
    json_print_line(stdout, result);
    return status;
}
