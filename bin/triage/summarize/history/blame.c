#include "blame.h"

#include "triage/summarize/hostlist.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum { FEWEST_CASES = 3, MOST_JOBS_SHOWN = 8 };
/* Sound nodes leave no record, so there are taken to be at least so many places to fail in. */
enum { FEWEST_PLACES = 8 };
static const double greatest_chance = 0.1;

/* A user's kernel faults, or one job's if its user is not known. */
struct suspect_program {
    const char *name, *user;
    struct catalog cases, places, jobs, nodes;
    size_t most_in_one_place;
};

static struct suspect_program *program_of(struct catalog *programs, const struct event *event)
{
    if (event->kind != FAILURE_OF_KERNEL || (!event->user && !event->job))
        return NULL;
    struct suspect_program *program = catalog_get(programs,
                                                  event->user ? text_format("user %s", event->user)
                                                              : text_format("job %s", event->job),
                                                  sizeof *program);
    program->user = event->user;
    return program;
}

static void add_case(struct suspect_program *program, const struct event *event)
{
    const char *place = event->card ?: event->node->name;
    const char *job = event->job ?: text_format("run %zu", event->report);
    if (count_in(&program->cases, text_format("%s %s", job, place))->count > 1)
        return;
    size_t here = count_in(&program->places, place)->count;
    program->most_in_one_place = MAX(program->most_in_one_place, here);
    catalog_keep(&program->nodes, event->node->name);
    if (event->job)
        catalog_keep(&program->jobs, event->job);
}

static bool fails_anywhere(const struct suspect_program *program)
{
    return program->places.records.count >= FEWEST_CASES &&
           2 * program->most_in_one_place <= program->cases.records.count;
}

static const char *first_names(const struct catalog *catalog)
{
    struct strings names = {0};
    size_t count = catalog->records.count;
    for (size_t i = 0; i < count && i < MOST_JOBS_SHOWN; i++)
        ARRAY_ADD(names, catalog_name_at(catalog, i));
    if (count > MOST_JOBS_SHOWN)
        strings_add(&names, "and %zu more", count - MOST_JOBS_SHOWN);
    return text_join(names, ", ");
}

static void report_program(const struct suspect_program *program, struct findings *findings)
{
    size_t jobs = program->jobs.records.count;
    const char *who =
        jobs == 1 ? text_format("job %s", catalog_name_at(&program->jobs, 0)) : "jobs";
    struct finding *f = finding_add(findings, CAUSE_PROGRAM_KEEPS_FAILING,
                                    subject_job(text_printable(jobs == 1 ? who : program->name)),
                                    "%s%s%s faulted on %zu GPUs, so the program is likely at fault",
                                    who, program->user ? " of user " : "", program->user ?: "",
                                    program->places.records.count);
    struct list hosts = {0};
    for (size_t i = 0; i < program->nodes.records.count; i++)
        hostlist_add(&hosts, catalog_name_at(&program->nodes, i));
    char *folded = hostlist_fold(&hosts);
    finding_evidence(f, "on %s", folded);
    free(folded);
    list_free(&hosts);
    if (jobs > 1)
        finding_evidence(f, "in the jobs %s", first_names(&program->jobs));
    finding_fix(f, "%s", cause_entry(f->cause)->fix);
}

static void excuse_programs(struct history *history, struct findings *findings)
{
    static struct catalog programs;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < history->events.count; i++) {
            POOL_SCOPE;
            struct event *event = history->events.items[i];
            struct suspect_program *program = program_of(&programs, event);
            if (program && pass == 0 && !event->is_echo)
                add_case(program, event);
            else if (program && pass == 1)
                event->is_excused |= fails_anywhere(program);
        }
    }
    for (size_t i = 0; i < programs.records.count; i++)
        if (fails_anywhere(programs.records.items[i]))
            report_program(programs.records.items[i], findings);
}

/* Where a job's failure is best known to have begun, on one node or on any. */
struct beginning {
    const char *name;
    const struct event *event;
};

static int clarity_of(const struct event *event)
{
    if (!event || event->kind == FAILURE_OF_NODE)
        return -1;
    return 2 * (int)event->kind + (event->card != NULL);
}

static struct beginning *origin_of(struct catalog *origins, const struct event *event,
                                   bool is_on_its_node)
{
    return catalog_get(
        origins, is_on_its_node ? text_format("%s %s", event->job, event->node->name) : event->job,
        sizeof(struct beginning));
}

/* When one card fails, the job's other ranks fail too, and can say less of why. */
static void excuse_victims(struct history *history)
{
    struct catalog origins = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < history->events.count; i++) {
            POOL_SCOPE;
            struct event *event = history->events.items[i];
            if (!event->job || event->kind == FAILURE_OF_NODE)
                continue;
            struct beginning *anywhere = origin_of(&origins, event, false),
                             *here = origin_of(&origins, event, true);
            if (pass == 0) {
                anywhere->event =
                    clarity_of(event) > clarity_of(anywhere->event) ? event : anywhere->event;
                here->event = clarity_of(event) > clarity_of(here->event) ? event : here->event;
                continue;
            }
            event->is_excused = event->kind != FAILURE_OF_HARDWARE &&
                                clarity_of(event) < clarity_of(anywhere->event) &&
                                event->node != anywhere->event->node;
            event->is_echo = event->is_excused || clarity_of(event) < clarity_of(here->event);
        }
    }
    catalog_free(&origins);
}

/* A user who submits a bug again often gets the same card, so each user is only one witness. */
static size_t count_witnesses(struct catalog *tallies)
{
    struct catalog totals = {0};
    size_t all = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < tallies->records.count; i++) {
            struct tally *tally = tallies->records.items[i];
            for (size_t j = 0; j < tally->users.records.count; j++) {
                const struct counted *here = tally->users.records.items[j];
                struct counted *total = catalog_get(&totals, here->name, sizeof *total);
                total->count += pass == 0 ? here->count : 0;
                tally->witnesses += pass == 1 && 2 * here->count > total->count;
            }
            all += tally->witnesses;
        }
    }
    catalog_free(&totals);
    return all;
}

/* Of so many users' unrelated bugs meeting in some one place: a binomial tail, for each place. */
static double chance_of(size_t witnesses, size_t all, size_t places)
{
    double share = 1 / (double)MAX(places, FEWEST_PLACES), n = (double)all, tail = 0;
    for (size_t count = witnesses; count <= all && tail < share; count++) {
        double k = (double)count;
        double term = exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) + k * log(share) +
                          (n - k) * log1p(-share));
        tail += term;
        if (k > n * share && term < tail / 1000)
            break;
    }
    return tail / share;
}

static void accuse(struct tally *tally, enum cause cause, const char *label, bool by_users,
                   struct findings *findings)
{
    const struct event *latest = tally_latest(tally);
    tally->is_accused = true;
    struct finding *f = finding_add(
        findings, cause,
        cause == CAUSE_CARD_KEEPS_FAILING ? subject_gpu(text_printable(latest->address))
                                          : subject_host(),
        "%s is likely bad: %s", label,
        by_users ? text_format("the jobs of %zu users fail on it, and seldom or never elsewhere",
                               tally->witnesses)
                 : text_format("it has had %zu hardware faults", tally->hardware_faults));
    finding_evidence(f, "its failures: %s", first_names(&tally->causes));
    if (tally->jobs.records.count)
        finding_evidence(f, "in the jobs %s", first_names(&tally->jobs));
    if (tally->slots.records.count > 1 && cause == CAUSE_CARD_KEEPS_FAILING)
        finding_evidence(f, "it has failed in %zu slots: %s", tally->slots.records.count,
                         first_names(&tally->slots));
    finding_fix(f, "Drain %s, and when it is idle, test it: ssh %s cuda-triage burn --time=30m",
                latest->node->name,
                text_shell_word(text_format("%s%s", *latest->node->name == '-' ? "root@" : "",
                                            latest->node->name)));
    finding_fix(f, "If it fails, the burn's report has what the vendor asks for.");
}

static bool has_accused_card(const struct tally *node, const struct catalog *cards)
{
    for (size_t i = 0; i < node->events.count; i++) {
        const struct event *event = node->events.items[i];
        if (event->card && ((const struct tally *)catalog_find(cards, event->card))->is_accused)
            return true;
    }
    return false;
}

static const char *card_label(const struct tally *card)
{
    const struct event *latest = tally_latest(card);
    return text_format("the card at %s in %s%s", latest->address, latest->node->name,
                       latest->uuid ? text_format(" (%s)", latest->uuid) : "");
}

static void judge_places(struct ranking *ranking, struct catalog *tallies, size_t places)
{
    bool are_cards = tallies == &ranking->cards;
    size_t all = count_witnesses(tallies);
    for (size_t i = 0; i < tallies->records.count; i++) {
        struct tally *tally = tallies->records.items[i];
        bool by_users = tally->witnesses >= FEWEST_CASES &&
                        chance_of(tally->witnesses, all, places) < greatest_chance;
        if (!by_users && tally->hardware_faults < FEWEST_CASES)
            continue;
        if (are_cards)
            accuse(tally, CAUSE_CARD_KEEPS_FAILING, card_label(tally), by_users,
                   &ranking->findings);
        else if (!has_accused_card(tally, &ranking->cards))
            accuse(tally, CAUSE_NODE_KEEPS_FAILING, text_format("the node %s", tally->name),
                   by_users, &ranking->findings);
        if (tally->is_accused && by_users && ranking->nodes.records.count == 1)
            finding_evidence(ranking->findings.last,
                             "no other node has a record; if these users run only on this one, "
                             "their programs may be at fault instead");
    }
}

struct ranking history_judge(struct history *history)
{
    struct findings programs = {0};
    history_finish(history);
    excuse_victims(history);
    excuse_programs(history, &programs);
    struct ranking ranking = {tally_nodes(history), tally_cards(history), {0}};
    size_t cards = 0;
    for (size_t i = 0; i < history->nodes.records.count; i++)
        cards += MAX(((const struct past_node *)history->nodes.records.items[i])->gpu_count, 1);
    judge_places(&ranking, &ranking.cards, MAX(cards, ranking.cards.records.count));
    judge_places(&ranking, &ranking.nodes, history->nodes.records.count);
    *(ranking.findings.last ? &ranking.findings.last->next : &ranking.findings.first) =
        programs.first;
    return ranking;
}
