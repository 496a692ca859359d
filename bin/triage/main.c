/* cuda-triage: hands over to a subcommand, or checks this machine. */
#include "common/cli.h"
#include "triage/burn/burn.h"
#include "triage/burn/workers.h"
#include "triage/check/check.h"
#include "triage/explain/explain.h"
#include "triage/inspect/inspect.h"
#include "triage/output/options.h"
#include "triage/ps/ps.h"
#include "triage/run/run.h"
#include "triage/sources/observe.h"
#include "triage/sources/site/data-directory.h"
#include "triage/sources/worker.h"
#include "triage/summarize/summarize.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} subcommands[] = {
    {"burn", burn_main},       {"explain", explain_main},
    {"inspect", inspect_main}, {"ps", ps_main},
    {"run", run_main},         {"summarize", summarize_main},
    {"observe", observe_main}, {"observe-burn", burn_worker_main},
};

/* Whether they differ only by a slip in one place, such as two letters that are swapped. */
static bool resembles(const char *word, const char *name)
{
    size_t start = 0, word_end = strlen(word), name_end = strlen(name);
    while (start < word_end && tolower((unsigned char)word[start]) == name[start])
        start++;
    while (word_end > start && name_end > start &&
           tolower((unsigned char)word[word_end - 1]) == name[name_end - 1]) {
        word_end--;
        name_end--;
    }
    size_t most = strlen(name) > 4 ? 2 : strlen(name) > 2;
    return word_end - start <= most && name_end - start <= most;
}

static bool is_on_path(const char *word)
{
    const char *path = getenv("PATH");
    struct strings directories = text_split(path ? path : "", ":");
    FOR_EACH (directory, directories)
        if (*word && access(text_format("%s/%s", *directory, word), X_OK) == 0)
            return true;
    return false;
}

static const char *shell_words(char **words)
{
    struct strings quoted = {0};
    for (; *words; words++)
        strings_add(&quoted, "%s", text_shell_word(*words));
    return text_join(quoted, " ");
}

/* What someone who typed these words in place of a subcommand likely wanted. */
static const char *suggestion_for(char **words)
{
    const char *word = words[0];
    if (resembles(word, "help"))
        return "cuda-triage --help";
    if (resembles(word, "version"))
        return "cuda-triage --version";
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        if (!text_starts_with(subcommands[i].name, "observe") &&
            resembles(word, subcommands[i].name))
            return text_format("cuda-triage %s", subcommands[i].name);
    if (text_has_form(word, "replay|capture|check-config|passive|node|strict|json"))
        return text_format("cuda-triage --%s", shell_words(words));
    if (text_ends_with(word, ".py"))
        return text_format("cuda-triage run -- python %s", shell_words(words));
    const char *quoted = text_shell_word(word);
    bool is_program = access(word, X_OK) == 0;
    if (is_program && !words[1])
        return text_format("cuda-triage inspect %s", quoted);
    if (is_program || is_on_path(word))
        return text_format("cuda-triage run -- %s", shell_words(words));
    if (access(word, F_OK) == 0)
        return text_format("cuda-triage --replay %s (a capture), or cuda-triage explain %s (a log)",
                           quoted, quoted);
    return text_format("cuda-triage explain %s", shell_words(words));
}

/* The check would only say that it does not know the option, or takes no operand. */
static void refuse_what_is_meant_for_run(int argc, char **argv)
{
    if (argc > 2 && text_equals(argv[1], "--"))
        cli_refuse("unexpected argument \"%s\"; try: %s", argv[2], suggestion_for(argv + 2));
    if (argc > 1 && fnmatch("--@(guard|stall|summary|keep-core|no-core)?(=*)", argv[1],
                            FNM_EXTMATCH | FNM_CASEFOLD) == 0)
        cli_refuse("%s is an option of run; try: cuda-triage run %s -- COMMAND", argv[1],
                   text_shell_word(argv[1]));
}

int main(int argc, char **argv)
{
    cli_start("cuda-triage", STATUS_NO_VERDICT);
    site_data_load();
    refuse_what_is_meant_for_run(argc, argv);
    if (argc < 2 || argv[1][0] == '-')
        return check_main(argc, argv);
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        if (text_equals(argv[1], subcommands[i].name))
            return subcommands[i].run(argc - 1, argv + 1);
    report_foresee_nagios(argc, argv);
    cli_refuse("unexpected argument \"%s\"; try: %s", argv[1], suggestion_for(argv + 1));
}
