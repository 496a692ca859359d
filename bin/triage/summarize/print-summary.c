#include "print-summary.h"

#include "base/text.h"
#include "census.h"
#include "common/terminal.h"
#include "member.h"
#include "triage/model/doing.h"

/* Text from a report may hold anything. Host lists are plain already. */
static const char *show_member(const json_t *object, const char *name)
{
    return text_printable(member_text(object, name));
}

static long long count_of(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

static void print_heading(FILE *stream, enum colour colour, const char *text)
{
    fprintf(stream, "\n%s%s:%s", terminal_colour(stream, colour), text,
            terminal_colour(stream, COLOUR_NONE));
}

static void print_hosts(FILE *stream, const char *label, const json_t *hosts)
{
    fprintf(stream, "  %-9s %s (%lld)\n", label, member_text(hosts, "hostlist"),
            count_of(hosts, "count"));
}

static void print_totals(FILE *stream, const json_t *summary)
{
    long long answered = count_of(summary, "answered");
    long long skipped = count_of(summary, "skipped_lines");
    long long repeated = count_of(summary, "repeated_reports");
    fprintf(stream, "%lld node%s answered, %lld line%s skipped", answered, text_plural(answered),
            skipped, text_plural(skipped));
    if (repeated)
        fprintf(stream, ", %lld repeated report%s (a node's worst counts)", repeated,
                text_plural(repeated));
    fputc('\n', stream);

    const char *state;
    json_t *hosts;
    json_object_foreach (json_object_get(summary, "nodes"), state, hosts) {
        if (count_of(hosts, "count"))
            print_hosts(stream, state, hosts);
    }
}

static void print_each_line(FILE *stream, const json_t *cause, const char *name)
{
    json_t *line;
    for (size_t i = 0; (line = json_array_get(json_object_get(cause, name), i)); i++)
        fprintf(stream, "  %-9s %s\n", i == 0 ? name : "", text_printable(json_string_value(line)));
}

static void print_subjects(FILE *stream, const json_t *subjects)
{
    json_t *subject;
    for (size_t i = 0; (subject = json_array_get(subjects, i)); i++)
        fprintf(stream, "  %-9s %s on %s\n", show_member(subject, "kind"),
                show_member(subject, "name"), member_text(subject, "hostlist"));
}

static void print_example(FILE *stream, const json_t *cause)
{
    print_hosts(stream, "nodes", cause);
    print_subjects(stream, json_object_get(cause, "subjects"));
    if (count_of(cause, "count") > 1)
        fprintf(stream, "  example   %s\n", member_text(cause, "example_host"));
    print_each_line(stream, cause, "evidence");
    print_each_line(stream, cause, "fix");
    if (*member_text(cause, "who") && !member_is(cause, "who", "unknown"))
        fprintf(stream, "  who       the %s\n", show_member(cause, "who"));
}

static void print_cause(FILE *stream, const json_t *cause)
{
    POOL_SCOPE;
    print_heading(stream, member_is(cause, "severity", "error") ? COLOUR_RED : COLOUR_YELLOW,
                  member_text(cause, "severity"));
    fprintf(stream, " %s [%s]\n", show_member(cause, "summary"), show_member(cause, "id"));
    print_example(stream, cause);

    json_t *other;
    for (size_t i = 0; (other = json_array_get(json_object_get(cause, "also"), i)); i++)
        fprintf(stream, "  %-9s %s on %s\n", i == 0 ? "also" : "", show_member(other, "id"),
                member_text(other, "hostlist"));
    for (size_t i = 0; (other = json_array_get(json_object_get(cause, "other_fixes"), i)); i++) {
        fprintf(stream, "\n  Of those, these need another fix: %s\n",
                show_member(other, "summary"));
        print_example(stream, other);
    }
}

static void print_unknown_reasons(FILE *stream, const json_t *reasons)
{
    json_t *reason;
    for (size_t i = 0; (reason = json_array_get(reasons, i)); i++) {
        print_heading(stream, COLOUR_YELLOW, "unknown");
        fprintf(stream, " %s\n", show_member(reason, "reason"));
        print_hosts(stream, "nodes", reason);
    }
}

static void print_gaps(FILE *stream, const json_t *gaps)
{
    if (json_array_size(gaps) == 0)
        return;
    print_heading(stream, COLOUR_BOLD, "lacking results");
    fputc('\n', stream);
    json_t *gap;
    for (size_t i = 0; (gap = json_array_get(gaps, i)); i++)
        fprintf(stream, "  %s on %s\n", member_text(gap, "lacks"), member_text(gap, "hostlist"));
}

static const char *describe_driver(const json_t *driver)
{
    if (!*member_text(driver, "release"))
        return "none seen";
    if (!*member_text(driver, "flavor"))
        return show_member(driver, "release");
    return text_format("%s, %s,", show_member(driver, "release"), show_member(driver, "flavor"));
}

static const char *describe_model(const json_t *model)
{
    if (count_of(model, "gpus") == 0)
        return "none seen";
    const char *name = show_member(model, "name");
    return text_format("%lld x %s", count_of(model, "gpus"), *name ? name : "an unknown model");
}

static void print_items(FILE *stream, const char *label, const json_t *items,
                        const char *(*describe)(const json_t *item))
{
    json_t *item;
    for (size_t i = 0; (item = json_array_get(items, i)); i++)
        fprintf(stream, "  %-9s %s on %s (%lld)\n", label, describe(item),
                member_text(item, "hostlist"), count_of(item, "count"));
}

static void print_inventory(FILE *stream, const json_t *inventory)
{
    if (json_array_size(json_object_get(inventory, "drivers")) == 0)
        return;
    print_heading(stream, COLOUR_BOLD, "inventory");
    fputc('\n', stream);
    print_items(stream, "driver", json_object_get(inventory, "drivers"), describe_driver);
    print_items(stream, "GPUs", json_object_get(inventory, "models"), describe_model);
}

static const char *label_of_outcome(const json_t *group)
{
    if (member_is(group, "outcome", "stranded"))
        return "fails";
    return member_is(group, "outcome", "unknown") ? "not known" : "fits";
}

static void print_upgrade(FILE *stream, const json_t *upgrade)
{
    if (!json_is_object(upgrade))
        return;
    print_heading(stream, COLOUR_BOLD, text_format("driver %s", member_text(upgrade, "driver")));
    fputc('\n', stream);
    json_t *group;
    for (size_t i = 0; (group = json_array_get(json_object_get(upgrade, "groups"), i)); i++)
        fprintf(stream, "  %-9s %s (%lld): %s\n", label_of_outcome(group),
                member_text(group, "hostlist"), count_of(group, "count"),
                show_member(group, "reason"));
}

/* Where many cards share a value, their hosts say enough. The JSON has them all. */
static void print_odd_cards(FILE *stream, const json_t *cards)
{
    enum { MOST_CARDS_SHOWN = 8 };
    json_t *card;
    if (json_array_size(cards) > MOST_CARDS_SHOWN) {
        fprintf(stream, "  %-9s %zu cards\n", "", json_array_size(cards));
        return;
    }
    for (size_t i = 0; (card = json_array_get(cards, i)); i++)
        fprintf(stream, "  %-9s %s at %s\n", "", member_text(card, "host"),
                show_member(card, "pci_address"));
}

static void print_odd_ones(FILE *stream, const json_t *odd_ones)
{
    if (json_array_size(odd_ones) == 0)
        return;
    print_heading(stream, COLOUR_BOLD, "odd ones out");
    fputc('\n', stream);
    json_t *odd;
    for (size_t i = 0; (odd = json_array_get(odd_ones, i)); i++) {
        fprintf(stream, "  %-9s %s on %s", census_label(member_text(odd, "property")),
                show_member(odd, "value"), member_text(odd, "hostlist"));
        if (*member_text(odd, "usual"))
            fprintf(stream, " (usually %s)", show_member(odd, "usual"));
        fputc('\n', stream);
        print_odd_cards(stream, json_object_get(odd, "cards"));
    }
}

static void print_card(FILE *stream, const json_t *card)
{
    fprintf(stream, "  %s GPU %lld", member_text(card, "host"), count_of(card, "index"));
    if (*member_text(card, "pci_address"))
        fprintf(stream, " at %s", show_member(card, "pci_address"));
}

static void print_hot_cards(FILE *stream, const json_t *cards)
{
    if (json_array_size(cards) == 0)
        return;
    print_heading(stream, COLOUR_BOLD, "hot cards");
    fputc('\n', stream);
    json_t *card;
    for (size_t i = 0; (card = json_array_get(cards, i)); i++) {
        print_card(stream, card);
        fprintf(stream, ": %.0f C, where the median for %s is %.0f C\n",
                member_number(card, "temperature"), show_member(card, "name"),
                member_number(card, "median_temperature"));
    }
}

static void print_slow_cards(FILE *stream, const json_t *cards, long long compared)
{
    if (compared == 0)
        return;
    print_heading(stream, COLOUR_BOLD, "slow cards");
    fprintf(stream, " %samong %lld compared\n", json_array_size(cards) ? "" : "none ", compared);
    json_t *card;
    for (size_t i = 0; (card = json_array_get(cards, i)); i++) {
        double speed = member_number(card, "speed");
        double median = member_number(card, "median_speed");
        print_card(stream, card);
        fprintf(stream, ": %s %.1f %s, %.0f%% of the median for %s (%.1f)\n",
                member_text(card, "phase"), speed, member_text(card, "unit"), 100 * speed / median,
                show_member(card, "name"), median);
    }
}

static void print_stack(FILE *stream, const json_t *place, bool shows_frames)
{
    enum { MOST_FRAMES_SHOWN = 12 };
    const char *ranks = member_text(place, "ranks");
    fprintf(stream, "  %s%s on %s: %s\n",
            json_is_true(json_object_get(place, "odd")) ? "odd one out: " : "",
            *ranks ? text_format("rank%s %s", strpbrk(ranks, "-,") ? "s" : "", ranks)
                   : text_format("%lld of its processes", count_of(place, "processes")),
            member_text(place, "hostlist"), show_member(place, "doing"));
    const json_t *frame;
    for (size_t i = 0; shows_frames && i < MOST_FRAMES_SHOWN &&
                       (frame = json_array_get(json_object_get(place, "stack"), i));
         i++)
        fprintf(stream, "      %s\n",
                text_printable(frame_shortened(json_string_value(frame) ?: "")));
}

static void print_job(FILE *stream, const json_t *job)
{
    POOL_SCOPE;
    print_heading(stream, member_is(job, "verdict", "stuck") ? COLOUR_RED : COLOUR_BOLD,
                  show_member(job, "name"));
    fprintf(stream, " %s\n", member_text(job, "verdict"));
    const json_t *place;
    for (size_t i = 0; !member_is(job, "verdict", "working") &&
                       (place = json_array_get(json_object_get(job, "stacks"), i));
         i++)
        print_stack(stream, place, !member_is(job, "verdict", "idle"));
}

static void print_objections(FILE *stream, const json_t *summary)
{
    const json_t *objections = json_object_get(summary, "objections");
    if (json_array_size(objections) == 0)
        return;
    if (member_is(summary, "status", "error"))
        print_heading(stream, COLOUR_RED, "no pass");
    else
        print_heading(stream, COLOUR_YELLOW, "no verdict");
    if (count_of(json_object_get(json_object_get(summary, "nodes"), "error"), "count"))
        fputs(" a node has an error;", stream);
    json_t *objection;
    for (size_t i = 0; (objection = json_array_get(objections, i)); i++)
        fprintf(stream, "%s %s", i ? ";" : "", text_printable(json_string_value(objection)));
    fputc('\n', stream);
}

void print_summary(FILE *stream, const json_t *summary)
{
    POOL_SCOPE;
    print_totals(stream, summary);
    json_t *cause;
    for (size_t i = 0; (cause = json_array_get(json_object_get(summary, "causes"), i)); i++)
        print_cause(stream, cause);
    for (size_t i = 0; i < json_array_size(json_object_get(summary, "jobs")); i++)
        print_job(stream, json_array_get(json_object_get(summary, "jobs"), i));
    print_unknown_reasons(stream, json_object_get(summary, "why_unknown"));
    print_gaps(stream, json_object_get(summary, "gaps"));
    print_inventory(stream, json_object_get(summary, "inventory"));
    print_odd_ones(stream, json_object_get(summary, "odd_ones"));
    print_slow_cards(stream, json_object_get(summary, "slow_cards"),
                     count_of(summary, "compared_cards"));
    print_hot_cards(stream, json_object_get(summary, "hot_cards"));
    print_upgrade(stream, json_object_get(summary, "upgrade"));
    print_objections(stream, summary);
}
