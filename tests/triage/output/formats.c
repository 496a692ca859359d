#include "support/random.h"
#include "support/suite.h"
#include "triage/output/finding.h"
#include "triage/output/line.h"
#include "triage/output/nagios.h"
#include "triage/output/prometheus.h"

static struct report report;

static const char *render(void (*print)(FILE *, const struct report *))
{
    static char output[1 << 17];
    FILE *stream = fmemopen(output, sizeof output, "w");
    print(stream, &report);
    ck_assert_int_eq(fclose(stream), 0);
    return output;
}

static void stage_healthy_node(void)
{
    report = (struct report){.driver = "580.95.05", .driver_cuda = "13.0", .why_unknown = ""};
    ARRAY_ADD(report.gpus, {"0000:3b:00.0", "GPU-1", "NVIDIA H100", 8, 16, .verified = true});
    ARRAY_ADD(report.gpus, {"", "", "", .verified = false});
}

static struct finding *add_finding(const char *id, enum severity severity, const char *summary)
{
    ARRAY_ADD(report.findings, {.cause = cause_find(id),
                                .severity = severity,
                                .who = WHO_ADMIN,
                                .subject = subject_host(),
                                .summary = text_printable(summary)});
    return &report.findings.items[report.findings.count - 1];
}

static void stage_broken_node(void)
{
    stage_healthy_node();
    report.verdict = VERDICT_ERROR;
    struct finding *cause =
        add_finding("gpu-off-bus", SEVERITY_ERROR, "The node's GPU \"1\" is lost (Xid 79); reboot");
    finding_evidence(cause, "Xid 79");
    finding_fix(cause, "dmesg | tail");
    add_finding("ecc-error", SEVERITY_WARNING, "One");
    add_finding("ecc-error", SEVERITY_WARNING, "Two");
    add_finding("toolkit-not-on-path", SEVERITY_NOTE, "No nvcc");
}

static int occurrences(const char *text, char character)
{
    int count = 0;
    for (; *text; text++)
        count += *text == character;
    return count;
}

START_TEST(line_without_a_cause)
{
    stage_healthy_node();
    add_finding("toolkit-not-on-path", SEVERITY_NOTE, "No nvcc");
    ck_assert_str_eq(render(print_line), "ok: 2 GPUs, 1 verified, driver 580.95.05\n");
    report.passive = true;
    ck_assert_str_eq(render(print_line), "ok: 2 GPUs, passive check, driver 580.95.05\n");
    report.gpus.count = 0;
    ck_assert_str_eq(render(print_line), "ok: no GPU\n");
    report.verdict = VERDICT_UNKNOWN;
    report.findings.items[0].severity = SEVERITY_WARNING;
    ck_assert_str_eq(render(print_line), "unknown: no verdict was reached\n");
}
END_TEST

START_TEST(line_names_the_root_cause_first)
{
    stage_broken_node();
    ck_assert_str_eq(render(print_line), "error gpu-off-bus: The node GPU 1 is lost Xid 79, "
                                         "reboot - also ecc-error\n");
}
END_TEST

START_TEST(nagios_states)
{
    stage_healthy_node();
    ck_assert_str_eq(render(print_nagios),
                     "CUDA OK - 2 GPUs, 1 verified, driver 580.95.05 | "
                     "gpus=2;;;0 verified=1;;;0 errors=0;;;0 warnings=0;;;0\n");
    report.verdict = VERDICT_UNKNOWN;
    assert_contains(render(print_nagios), "CUDA UNKNOWN - no verdict was reached | ");
    report.verdict = VERDICT_WARNING;
    add_finding("ecc-error", SEVERITY_WARNING, "One");
    assert_contains(render(print_nagios), "CUDA WARNING - ecc-error: One | ");
}
END_TEST

START_TEST(nagios_lists_the_findings)
{
    stage_broken_node();
    const char *output = render(print_nagios);
    assert_contains(output, "CUDA CRITICAL - gpu-off-bus: The node's GPU");
    assert_contains(output, " errors=1;;;0 warnings=2;;;0\nerror gpu-off-bus: ");
    assert_contains(output,
                    "\n  fix: dmesg \u00a6 tail\n  evidence: Xid 79\nwarning ecc-error: One\n");
}
END_TEST

START_TEST(prometheus_series)
{
    stage_broken_node();
    const char *output = render(print_prometheus);
    assert_contains(output, "\ncuvet_status 2\n");
    assert_contains(output, "\ncuvet_passive 0\n");
    assert_contains(output, "\ncuvet_gpus 2\n");
    assert_contains(output, "\ncuvet_driver_info{version=\"580.95.05\",cuda=\"13.0\"} 1\n");
    assert_contains(output,
                    "{id=\"gpu-off-bus\",severity=\"error\",who=\"admin\"} 1\n"
                    "cuvet_findings{id=\"ecc-error\",severity=\"warning\",who=\"admin\"} 2\n"
                    "cuvet_findings{id=\"toolkit-not-on-path\"");
    assert_contains(output, "\ncuvet_gpu_pcie_lanes{index=\"0\",pci_address=\"0000:3b:00.0\","
                            "uuid=\"GPU-1\",name=\"NVIDIA H100\"} 8\n#");
    assert_contains(output,
                    "\ncuvet_gpu_verified{index=\"1\",pci_address=\"\",uuid=\"\",name=\"\"} 0\n");
    assert_lacks(output, "lanes{index=\"1\"");
}
END_TEST

START_TEST(prometheus_escapes_labels)
{
    stage_healthy_node();
    report.gpus.items[0].name = "a\"b\\c\n\xff";
    assert_contains(render(print_prometheus), "name=\"a\\\"b\\\\c\\\\x0a\\\\xff\"} 1\n");
}
END_TEST

START_TEST(equal_findings_fold)
{
    stage_healthy_node();
    report.verdict = VERDICT_ERROR;
    for (int i = 1; i <= 3; i++) {
        const char *address = text_format("0000:0%d:00.0", i);
        struct finding *finding = add_finding(
            "ecc-error", SEVERITY_ERROR, text_format("%s is %s", address, i < 3 ? "bad" : "worse"));
        finding->subject = subject_gpu(address);
        finding_fix(finding, "reset %s", address);
        finding_fix(finding, "then test");
    }
    assert_contains(render(print_findings),
                    "error: 0000:01:00.0 is bad [ecc-error]\n"
                    "  also      0000:02:00.0\n"
                    "  fix       reset 0000:01:00.0\n"
                    "            reset 0000:02:00.0\n"
                    "            then test\n"
                    "  who       the admin\n\nerror: 0000:03:00.0 is worse");
    ck_assert_str_eq(
        render(print_line),
        "error ecc-error: 0000:01:00.0 is bad, other faults at 0000:02:00.0 0000:03:00.0\n");
    assert_contains(render(print_prometheus), "who=\"admin\",gpu=\"0000:02:00.0\"} 1\n");
}
END_TEST

static struct finding *add_fault_of_gpu(const char *id, int bus, const char *fix)
{
    const char *address = text_format("0000:%02x:00.0", bus);
    struct finding *finding = add_finding(id, SEVERITY_ERROR, text_format("%s is bad", address));
    finding->subject = subject_gpu(address);
    finding_fix(finding, "%s", fix);
    return finding;
}

START_TEST(another_fix_is_another_finding)
{
    stage_healthy_node();
    add_fault_of_gpu("ecc-error", 1, "reset it");
    add_fault_of_gpu("ecc-error", 2, "replace it");
    assert_contains(render(print_findings), "0000:02:00.0 is bad [ecc-error]\n  fix       replace");
}
END_TEST

START_TEST(a_card_to_replace_outlasts_every_limit)
{
    stage_healthy_node();
    report.verdict = VERDICT_ERROR;
    for (int bus = 1; bus <= 8; bus++)
        finding_evidence(add_fault_of_gpu("gpu-off-bus", bus, "cycle"), "%0900d", bus);
    add_fault_of_gpu("gpu-needs-replacing", 9, "replace it");
    assert_contains(render(print_line), "is bad, and 8 more - also gpu-needs-replacing\n");
    assert_contains(render(print_nagios), "is bad - also gpu-needs-replacing on 0000:09:00.0 | ");
}
END_TEST

START_TEST(a_line_counts_the_faults_beside_a_pair)
{
    stage_healthy_node();
    report.verdict = VERDICT_ERROR;
    add_finding("nvlink-down", SEVERITY_ERROR, "x")->subject =
        subject_pair("0000:01:00.0", "0000:02:00.0");
    add_finding("nvlink-down", SEVERITY_ERROR, "y")->subject =
        subject_pair("0000:03:00.0", "0000:04:00.0");
    assert_contains(render(print_line), "x, and 1 more\n");
}
END_TEST

START_TEST(a_short_line_keeps_every_id)
{
    stage_healthy_node();
    report.verdict = VERDICT_ERROR;
    add_finding("gpu-off-bus", SEVERITY_ERROR, text_format("%0500d", 0));
    add_finding("gpu-wrong-result", SEVERITY_ERROR, "x");
    assert_contains(render(print_line), "000... - also gpu-wrong-result\n");
}
END_TEST

static const char *random_text(uint64_t *seed)
{
    static char text[2000];
    unsigned length = random_below(seed, sizeof text);
    for (unsigned i = 0; i < length; i++)
        text[i] = (char)(random_below(seed, 8) ? 1 + random_below(seed, 255) : '|');
    text[length] = '\0';
    return text;
}

START_TEST(any_text_keeps_the_formats)
{
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        POOL_SCOPE;
        stage_healthy_node();
        report.verdict = VERDICT_ERROR;
        for (int i = 0; i <= round % 12; i++)
            finding_fix(add_finding("unknown", SEVERITY_ERROR, random_text(&seed)), "a | b");

        const char *line = render(print_line);
        ck_assert_uint_le(strlen(line), LINE_MAX_LENGTH + 1);
        ck_assert_str_eq(line + strcspn(line, "\n\t!\"#$&'()*;<>?[\\]^`{|}~"), "\n");

        const char *nagios = render(print_nagios);
        ck_assert_uint_le(strlen(nagios), NAGIOS_MAX_BYTES);
        ck_assert_int_eq(occurrences(nagios, '|'), 1);
        ck_assert(strchr(nagios, '|') < strchr(nagios, '\n'));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, line_without_a_cause);
    tcase_add_test(tests, line_names_the_root_cause_first);
    tcase_add_test(tests, nagios_states);
    tcase_add_test(tests, nagios_lists_the_findings);
    tcase_add_test(tests, prometheus_series);
    tcase_add_test(tests, prometheus_escapes_labels);
    tcase_add_test(tests, equal_findings_fold);
    tcase_add_test(tests, another_fix_is_another_finding);
    tcase_add_test(tests, a_card_to_replace_outlasts_every_limit);
    tcase_add_test(tests, a_line_counts_the_faults_beside_a_pair);
    tcase_add_test(tests, a_short_line_keeps_every_id);
    tcase_add_test(tests, any_text_keeps_the_formats);
}
