/* Faults of GPUs, links and switches, and a driver that hangs. */
#include "staged.h"

#define ASKS_FOR_RESET "154, changed from 0x0 (None) to 0x1 (GPU Reset Required)"
#define SXID(text) LOG(0, "nvidia-nvswitch0: SXid (PCI:0000:c1:00.0): " text)
#define SWITCH "|pci.2.address=0000:c1:00.0|pci.2.class=0x068000|pci.2.driver=nvidia-nvswitch"
#define THIRD_CARD(id) "|pci.2.address=0000:af:00.0|pci.2.class=0x030200|pci.2.device=" #id
#define LONE "|-pci.1|-module.gpu.1|-nvml.gpu.1|-cuda.gpu.1"
#define LINKS(first, second) "|nvml.gpu.0.nvlinks-up=" #first "|nvml.gpu.1.nvlinks-up=" #second

static const struct rule_case cases[] = {
    {"gpu-off-bus", ERROR, "0000:86:00.0", FAILS(999) "|pci.1.config=" ALL_ONES,
     "pci.1.config=ffffffff0600"},
    {"gpu-off-bus", ERROR, "79, pid", XID("79, pid=1, GPU has fallen off the bus."),
     XID("179, other")},
    {"gpu-off-bus", ERROR, "0000:87:00.0", LOG(0, "NVRM: Xid (PCI:0000:87:00): 79, x"), "-log."},
    {"gpu-off-bus", ERROR, "A100 at 0000:86:00.0",
     LOG(0, "NVRM: GPU 0000:86:00.0: GPU has fallen off the bus."),
     LOG(0, "NVRM: GPU ?: GPU has fallen off the bus.")},
    {"gpu-off-bus", ERROR, "A100 at 0000:86:00.0",
     LOG(0, "NVRM: GPU at 0000:86:00.0 has fallen off the bus."), "-log."},
    {"gpu-off-bus", ERROR, "log: NVRM: Xid",
     XID("79, x") LOG(1, "NVRM: GPU 0000:86:00.0: GPU has fallen off the bus."), "-log."},
    {"gpu-off-bus", WARNING, "since the boot",
     XID("79, GPU has fallen off the bus.") "|nvml.gpu.1.recovery-action=0", "-log."},
    {"gpu-off-bus", ERROR, "the GPU is lost", PASSIVE "|nvml.gpu.1.error=15",
     "nvml.gpu.1.error=999"},
    {"gpu-off-bus", ERROR, "A100 at 0000:86:00.0",
     PASSIVE "|-nvml.gpu.1|nvml.failed.0.index=1|nvml.failed.0.code=15", "nvml.failed.0.code=999"},
    {"gpu-power-missing", ERROR, "power cables", PASSIVE "|-nvml.gpu|nvml.init=8", "nvml.init=3"},
    {"ecc-error", ERROR, "2 uncorrected errors", "nvml.gpu.1.uncorrected-errors=2",
     "nvml.gpu.1.uncorrected-errors=0"},
    {"ecc-error", ERROR, "-i 0000:86:00.0", GPU_1_FAILS("context", 214), "cuda.gpu.1.code=2"},
    {"ecc-error", WARNING, "awaits a reset", "nvml.gpu.1.rows-pending=1",
     "nvml.gpu.1.rows-pending=0"},
    {"ecc-error", WARNING, "TPC", "nvml.gpu.1.repair-pending=1", "nvml.gpu.1.repair-pending=0"},
    {"gpu-needs-reset", ERROR, "sudo reboot", "nvml.gpu.0.recovery-action=6",
     "nvml.gpu.0.recovery-action=0"},
    {"gpu-needs-reset", ERROR, "sudo reboot", "nvml.gpu.0.recovery-action=7",
     "nvml.gpu.0.recovery-action=0"},
    {"gpu-needs-reset", ERROR, "sudo reboot", "nvml.gpu.0.recovery-action=2",
     "nvml.gpu.0.recovery-action=0"},
    {"gpu-needs-reset", ERROR, "--gpu-reset -i 0000:86:00.0", XID("119, Timeout"),
     XID("31, MMU Fault")},
    {"gpu-needs-reset", ERROR, "3 hours ago, 12 times",
     XID("74, NVLink: fatal error") "|uptime=11000|log.0.time=100.5|log.0.count=12", "-log."},
    {"gpu-needs-reset", ERROR, "echo 'cuvet: reset 0000:86:00.0'",
     XID("48, DBE") LOG(1, "cuvet: reset 0000:3b:00.0"), "-log."},
    {"gpu-needs-reset", NOTE, "a later reset",
     XID("48, DBE") LOG(1, " Cuvet:  Reset 00000000:86:00.0\\x0d"), "-log."},
    {"gpu-needs-reset", NOTE, "a later reset", XID("48, DBE") LOG(1, "cuvet: reset all"), "-log."},
    {"gpu-needs-reset", ERROR, "NVML asks",
     XID("48, DBE") LOG(1, "cuvet: reset all") "|nvml.gpu.1.recovery-action=1",
     "-log.|nvml.gpu.1.recovery-action=0"},
    {"gpu-needs-reset", NOTE, "has had Xid 119",
     XID("119, Timeout") "|nvml.gpu.1.recovery-action=0", "-log."},
    {"gpu-needs-reset", ERROR, "154", XID(ASKS_FOR_RESET),
     XID("154, changed from 0x1 (GPU Reset Required) to 0x0 (None)")},
    {"gpu-needs-reset", ERROR, "sudo reboot",
     XID("119, Timeout") NEXT_XID(1, "154, from 0x0 (None) to 0x2 (Node Reboot Required)"),
     "-log."},
    {"gpu-needs-reset", WARNING, "peer-to-peer", "nvml.gpu.0.recovery-action=3",
     "nvml.gpu.0.recovery-action=0"},
    {"gpu-needs-reset", WARNING, "action 5",
     XID("154, from 0x0 (None) to 0x5 (Recover IMEX Domain)"), "nvml.gpu.1.recovery-action=0"},
    {"gpu-needs-reset", ERROR, "NVLink", XID("149, NETIR Fatal"), XID("149, NETIR Nonfatal")},
    {"gpu-needs-reset", ERROR, "a reset is required", "nvml.gpu.0.error=16", "-nvml.gpu.0.error"},
    {"gpu-init-failed", ERROR, "0000:86:00.0", "-cuda.gpu.1|node.1.errno=5", "node.1.errno=1"},
    {"gpu-init-failed", ERROR, "RmInitAdapter",
     FAILS(100) LOG(0, "NVRM: GPU 0000:3b:00.0: RmInitAdapter failed!"), VISIBLE "7"},
    {"gpu-init-failed", ERROR, "probe of",
     THIRD_CARD(0x20b0) LOG(0, "nvidia: probe of 0000:af:00.0 failed with error -1"),
     "pci.2.device=0x128b"},
    {"gpu-init-failed", ERROR, "RmInitAdapter",
     "-cuda.gpu.1|-nvml.gpu.1" LOG(0, "NVRM: GPU 0000:86:00.0: RmInitAdapter failed!"),
     "nvml.gpu.1.address=0000:86:00.0"},
    {"gpu-init-failed", ERROR, "probe routine",
     THIRD_CARD(0x20b0) LOG(0, "NVRM: The NVIDIA probe routine failed for 1 device(s)."),
     "pci.2.device=0x1eb8"},
    {"gpu-init-failed", WARNING, "bound to no driver", THIRD_CARD(0x20b0), "pci.2.device=0x1eb8"},
    {"gpu-wrong-result", ERROR, "3 of the results", "cuda.gpu.1.wrong=3", "cuda.gpu.1.wrong=0"},
    {"gpu-wrong-result", ERROR, "error 700", GPU_1_FAILS("kernel", 700), CALL(700)},
    {"gpu-count-wrong", ERROR, "3 GPUs are expected, but the driver has 2", "option.expect-gpus=3",
     "option.expect-gpus=2|-cuda.gpu.1" VISIBLE "0"},
    {"gpu-count-wrong", ERROR, "the driver has 0",
     UNLOADED "|-pci.|pci.errno=0|option.expect-gpus=1", "-option."},
    {"gpu-throttled", WARNING, "too hot", "nvml.gpu.0.throttle-reasons=72",
     "nvml.gpu.0.throttle-reasons=5"},
    {"gpu-throttled", WARNING, "operating temperature", "nvml.gpu.0.throttle-reasons=33",
     "module.gpu.0.name=GeForce RTX"},
    {"nvml-failed", WARNING, "error 999", PASSIVE "|-nvml.gpu|nvml.init=999", "nvml.init=3"},
    {"nvml-failed", WARNING, "does not list it", PASSIVE "|-nvml.gpu.1", "node.1.errno=1"},
    {"xid-logged", NOTE, "compute-sanitizer", XID("13, Graphics Exception"),
     LOG(0, "NVRM: loading")},
    {"xid-logged", NOTE, "SXid 12028",
     SXID("12028, Non-fatal, Link 32 egress non-posted PRIV error"), "-log."},
    {"earlier-fault", NOTE, "Nov 2", XID("79, x") "|log.0.earlier-boot=1|log.0.date=Nov 2",
     "log.0.earlier-boot=0"},
    {"nvswitch-error", ERROR, "SXid 20034", SXID("20034, Fatal, Link 30 LTSSM Fault Up"),
     LOG(1, "cuvet: reset all")},
    {"nvswitch-error", ERROR, "0000:c1:00.0 has fallen",
     SWITCH "|pci.2.config=" ALL_ONES FAILS(802), "pci.2.config=de10"},
    {"fabric-not-ready", ERROR, "550.90.07", FAILS(802), "cuda.init=801"},
    {"fabric-not-ready", ERROR, "not finished", PASSIVE "|nvml.gpu.0.fabric-state=2",
     "nvml.gpu.0.fabric-state=3"},
    {"fabric-not-ready", ERROR, "not finished",
     PASSIVE
     "|nvml.gpu.0.fabric-state=1|module.banner=NVIDIA UNIX Open Kernel Module 580.95.05" UPGRADED(
         "580.95.05") IDS(0x2901),
     IDS(0x2330)},
    {"fabric-not-ready", ERROR, "not finished",
     "nvml.gpu.0.fabric-state=1|module.banner=NVIDIA UNIX Open Kernel Module 580.95.05" UPGRADED(
         "580.95.05") IDS(0x2901),
     IDS(0x2bb1)},
    {"fabric-not-ready", WARNING, "not finished", LONE PASSIVE "|nvml.gpu.0.fabric-state=2",
     "nvml.gpu.0.fabric-state=1"},
    {"fabric-not-ready", ERROR, "failed to join",
     "nvml.gpu.0.fabric-state=3|nvml.gpu.0.fabric-status=999", "nvml.gpu.0.fabric-status=3"},
    {"fabric-not-ready", ERROR, "systemctl restart",
     PASSIVE SWITCH "|service.fabricmanager=stopped|exists./usr/bin/nv-fabricmanager=1",
     "-service."},
    {"fabric-unhealthy", ERROR, "a route is unhealthy", "nvml.gpu.0.fabric-health=0x19a",
     "nvml.gpu.0.fabric-health=0x1aa"},
    {"fabric-unhealthy", ERROR, "configured wrongly", "nvml.gpu.0.fabric-health=0x3aa",
     "nvml.gpu.0.fabric-health=0"},
    {"fabric-unhealthy", WARNING, "degraded",
     "nvml.gpu.0.fabric-health=0x1a9|nvml.gpu.0.fabric-summary=3",
     "nvml.gpu.0.fabric-health=0x1aa|nvml.gpu.0.fabric-summary=1"},
    {"nvlink-down", ERROR, "0000:86:00.0 has 10 up",
     LINKS(12, 10) "|nvml.gpu.0.nvlinks-to-switch=12", "pci.1.device=0x20f1"},
    {"nvlink-down", ERROR, "has 0 up", LINKS(12, 0) "|nvml.gpu.0.nvlinks-to-switch=12",
     "nvml.gpu.1.mig-mode=1"},
    {"nvlink-down", WARNING, "bridges", LINKS(12, 8), LINKS(12, 0)},
    {"pcie-errors", WARNING, "5000 packets", "nvml.gpu.0.pcie-replays=5000|uptime=3600",
     "uptime=3600000"},
    {"pcie-errors", WARNING, "the port above", "pci.0.port-aer-fatal=1",
     "pci.0.port-aer-fatal=0|pci.0.aer-correctable=9"},
    {"pcie-link-narrow", WARNING, "x4 of x16",
     "nvml.gpu.0.pcie-width=4|nvml.gpu.0.pcie-max-width=16", "nvml.gpu.0.pcie-max-width=4"},
    {"pcie-link-narrow", NOTE, "x8 of x16",
     LONE "|virtual-machine=1|nvml.gpu.0.pcie-width=8|nvml.gpu.0.pcie-max-width=16",
     "nvml.gpu.0.pcie-width=16"},
    {"driver-hung", ERROR, "while starting CUDA", STALLED(19000), "worker.cuda.silent-ms=12000"},
    {"driver-hung", ERROR, "while starting CUDA", STALLED(19000), "worker.cuda.slowest-ms=9000"},
    {"driver-hung", ERROR, "blocked for",
     STALLED(4000) "|uptime=9000|log.0.time=8900" LOG(
         0, "INFO: task nvidia-smi:77 blocked for more than 120 seconds."),
     "log.0.time=100"},
    {"driver-crashed", ERROR, "signal 11", STALLED(0) "|worker.cuda.end=signal 11",
     "worker.cuda.end=signal 9"},
};

static bool needs_the_probe(const struct rule_case *c)
{
    return strstr(c->machine, "cuda.");
}

START_TEST(a_busy_node_gets_the_verdict_of_an_idle_one)
{
    int compared = 0;
    for (const struct rule_case *c = cases; c < cases + COUNT_OF(cases); c++) {
        if (needs_the_probe(c))
            continue;
        struct report *passive = diagnose_staged(text_format("%s%s", c->machine, PASSIVE));
        ck_assert_str_eq(ids_at_least(passive, c->severity), c->id);
        ck_assert_int_eq(passive->verdict, diagnose_staged(c->machine)->verdict);
        compared++;
    }
    ck_assert_int_gt(compared, 30);
}

static const struct rule_case returning[] = {
    {"gpu-needs-replacing", ERROR, "after 1 reset",
     XID("48, DBE") LOG(1, "cuvet: reset all") NEXT_XID(2, "48, DBE"), LOG(1, "NVRM: x")},
    {"gpu-needs-replacing", ERROR, "after 1 reset",
     XID("95, x") NEXT_XID(1, ASKS_FOR_RESET) NEXT_XID(2, "95, x") NEXT_XID(3, ASKS_FOR_RESET),
     LOG(3, "NVRM: x")},
    {"gpu-needs-replacing", ERROR, "after 2 resets",
     XID("64, x") NEXT_XID(1, ASKS_FOR_RESET) "|log.0.count=3|log.1.count=3", XID("119, Timeout")},
};

START_TEST(a_fault_that_returns_after_a_reset_condemns_the_card)
{
    const struct rule_case *c = &returning[_i];
    struct report *report = diagnose_staged(c->machine);
    ck_assert_str_eq(ids_at_least(report, ERROR), "gpu-needs-replacing gpu-needs-reset");
    assert_contains(text_join(finding_with_id(report, c->id)->evidence, " "), c->words);
    report = diagnose_staged(text_format("%s|%s", c->machine, c->near_miss));
    ck_assert_str_eq(ids_at_least(report, ERROR), "gpu-needs-reset");
}

START_TEST(another_jobs_gpu_fails_the_node_but_not_the_job)
{
    static const char job[] = "env.SLURM_JOB_ID=1|env.SLURM_JOB_GPUS=0|-cuda.gpu.1" XID("48, DBE");
    ck_assert_int_eq(diagnose_staged(job)->verdict, VERDICT_WARNING);
    ck_assert_int_eq(diagnose_staged(text_format("%s|option.node=1", job))->verdict, VERDICT_ERROR);
}

void add_tests(TCase *tests)
{
    add_rule_tests(tests, cases, COUNT_OF(cases));
    tcase_add_test(tests, a_busy_node_gets_the_verdict_of_an_idle_one);
    tcase_add_loop_test(tests, a_fault_that_returns_after_a_reset_condemns_the_card, 0,
                        COUNT_OF(returning));
    tcase_add_test(tests, another_jobs_gpu_fails_the_node_but_not_the_job);
}
