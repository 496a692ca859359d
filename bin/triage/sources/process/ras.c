#include "ras.h"

#include "common/clock.h"

#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { USUAL_PORT = 28028, LARGEST_REPLY = 64 << 20, MOST_LISTED = 64 };

static bool is_held(struct pids job, const struct tcp_socket *socket)
{
    FOR_EACH (pid, job)
        if (sockets_held_by(*pid, (struct tcp_sockets){(struct tcp_socket *)socket, 1}).count)
            return true;
    return false;
}

/* Jobs on one node may share the port, and the kernel then gives a caller to any of them. */
static const char *find_listener(struct pids job, unsigned port, struct tcp_socket *listener)
{
    if (!text_equals(process_link(job.items[0], "ns/net"), process_link(getpid(), "ns/net")))
        return "the job has a network of its own";
    const char *problem = "this status service needs a job that uses NCCL 2.24 or later";
    FOR_EACH (socket, sockets_in_network_of(getpid())) {
        if (socket->state != TCP_LISTEN || socket->local_port != port)
            continue;
        if (!is_held(job, socket))
            return text_format(
                "another process listens on port %u; give each job its own NCCL_RAS_ADDR", port);
        *listener = *socket;
        problem = NULL;
    }
    return problem;
}

static int connect_to(const struct tcp_socket *listener)
{
    uint16_t port = htons((uint16_t)listener->local_port);
    struct sockaddr_in four = {
        .sin_family = AF_INET, .sin_port = port, .sin_addr = {listener->local.s6_addr32[0]}};
    struct sockaddr_in6 six = {
        .sin6_family = AF_INET6, .sin6_port = port, .sin6_addr = listener->local};
    bool is_four = listener->family == AF_INET;
    int file = socket(listener->family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (file < 0)
        return -1;
    setsockopt(file, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = 1},
               sizeof(struct timeval));
    if (connect(file, is_four ? (struct sockaddr *)&four : (struct sockaddr *)&six,
                is_four ? sizeof four : sizeof six) == 0)
        return file;
    close(file);
    return -1;
}

/* A release without JSON refuses that line, and answers in text. */
static struct ras_reply ask(const struct tcp_socket *listener)
{
    static const char request[] = "CLIENT PROTOCOL 2\nTIMEOUT 1\nSET FORMAT json\nVERBOSE STATUS\n";
    int file = connect_to(listener);
    if (file < 0)
        return (struct ras_reply){0};
    char *text = malloc(LARGEST_REPLY + 1);
    size_t length = 0;
    double deadline = clock_seconds() + RAS_SECONDS;
    ssize_t got = text ? send(file, request, strlen(request), MSG_NOSIGNAL) : 0;
    for (double left; got > 0 && (left = deadline - clock_seconds()) > 0 &&
                      poll(&(struct pollfd){file, POLLIN, 0}, 1, (int)(left * 1000)) > 0;) {
        got = read(file, text + length, LARGEST_REPLY - length);
        length += got > 0 ? (size_t)got : 0;
    }
    close(file);
    if (!text)
        return (struct ras_reply){0};
    text[length] = '\0';
    struct ras_reply reply = ras_parse(text);
    free(text);
    return reply;
}

struct ras ras_begin(struct pids job, const char *address_setting)
{
    const char *colon = address_setting ? strrchr(address_setting, ':') : NULL;
    struct ras ras = {0};
    ras.problem = find_listener(job, colon ? (unsigned)strtoul(colon + 1, NULL, 10) : USUAL_PORT,
                                &ras.listener);
    if (!ras.problem)
        ras.first = ask(&ras.listener);
    if (!ras.problem && !ras.first.is_valid)
        ras.problem = "it gave no answer in time";
    return ras;
}

static bool is_same_process(const struct ras_rank *one, const struct ras_rank *other)
{
    return one->pid == other->pid && text_equals(one->host, other->host);
}

/* A rank's number differs from one communicator to the next, and the largest has the job's own. */
static const char *lines_of(struct ras_ranks ranks, struct ras_ranks everyone)
{
    struct strings lines = {0};
    ranks.count = ranks.count > MOST_LISTED ? MOST_LISTED : ranks.count;
    FOR_EACH (rank, ranks) {
        long long number = rank->rank;
        FOR_EACH (member, everyone)
            number = is_same_process(member, rank) ? member->rank : number;
        strings_add(&lines, "%lld %lld %s %s %lld %lld", number, rank->pid, rank->host,
                    *rank->operation ? rank->operation : "-", rank->count, rank->most);
    }
    return text_join(lines, "\n");
}

void ras_record(struct ras *ras, struct pids job, struct snapshot *snapshot, int index)
{
    struct ras_reply reply = {0};
    if (!ras->problem)
        ras->problem = find_listener(job, ras->listener.local_port, &ras->listener);
    if (!ras->problem)
        reply = ask(&ras->listener);
    if (!reply.is_valid) {
        snapshot_set(snapshot, key_at(FACT_PS_JOB_N_RAS_PROBLEM, index),
                     ras->problem ? ras->problem : "it gave no answer in time");
        return;
    }
    snapshot_set_number(snapshot, key_at(FACT_PS_JOB_N_RAS_MOVED, index),
                        reply.hash != ras->first.hash);
    if (reply.collectives >= 0)
        snapshot_set_number(snapshot, key_at(FACT_PS_JOB_N_RAS_COLLECTIVES, index),
                            reply.collectives);
    snapshot_set(snapshot, key_at(FACT_PS_JOB_N_RAS_BEHIND, index),
                 lines_of(reply.behind, reply.everyone));
    if (ras->first.missing.count)
        snapshot_set(snapshot, key_at(FACT_PS_JOB_N_RAS_MISSING, index),
                     lines_of(reply.missing, reply.everyone));
    struct ras_ranks own = {0};
    FOR_EACH (rank, reply.everyone)
        FOR_EACH (pid, job)
            if (rank->pid == *pid)
                ARRAY_ADD(own, *rank);
    snapshot_set(snapshot, key_at(FACT_PS_JOB_N_RAS_RANKS, index), lines_of(own, reply.everyone));
}
