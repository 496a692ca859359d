#include "overlap.h"

#include "common/cli.h"
#include "common/clock.h"
#include "cuvet.h"

#include <cuda_runtime_api.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>

/*
 * Only the last part's download is left over at the end, so more parts hide more of it. But a
 * staged copy of pageable memory needs long parts to reach its full speed.
 */
enum { PINNED_PARTS = 8, PAGEABLE_PARTS = 4, PART_ALIGNMENT = 1024 };

/* A copy of pageable memory holds its caller, so each direction has a thread. */
struct overlap {
    int device;
    const struct vectors *host;
    const struct addition *whole;
    bool is_pinned;
    size_t parts;
    cudaStream_t streams[PINNED_PARTS];
    sem_t launched;
    atomic_int first_failure;
};

struct part {
    size_t offset, bytes;
    struct addition addition;
};

static struct part part_of(const struct overlap *overlap, size_t index)
{
    const struct addition *whole = overlap->whole;
    size_t length = roundup(howmany(whole->count, overlap->parts), PART_ALIGNMENT);
    size_t first = MIN(index * length, whole->count), size = element_size(whole->element);
    struct part part = {.offset = first * size, .addition = *whole};
    part.addition.a = (const char *)whole->a + part.offset;
    part.addition.b = (const char *)whole->b + part.offset;
    part.addition.c = (char *)whole->c + part.offset;
    part.addition.count = MIN(length, whole->count - first);
    part.addition.stream = overlap->streams[index];
    part.bytes = part.addition.count * size;
    return part;
}

static void note(struct overlap *overlap, int code)
{
    atomic_compare_exchange_strong(&overlap->first_failure, &(int){0}, code);
}

static int upload(const void *device, const void *host, const struct part *part)
{
    return cuvet_memcpy_async((void *)device, (const char *)host + part->offset, part->bytes,
                              CUVET_HOST_TO_DEVICE, part->addition.stream);
}

struct upload_times {
    double a, b;
};

static struct upload_times upload_and_add(struct overlap *overlap, size_t index)
{
    struct part part = part_of(overlap, index);
    double start = clock_seconds();
    int code = upload(part.addition.a, overlap->host->a, &part);
    double between = clock_seconds();
    if (!code)
        code = upload(part.addition.b, overlap->host->b, &part);
    struct upload_times times = {between - start, clock_seconds() - between};
    note(overlap, code ? code : cuvet_check_launch(launch_tuned_add(&part.addition)));
    return times;
}

/*
 * Staged copies in both directions share the host's memory, and on some hosts they slow each other
 * by more than they save. A download alone takes about as long as one of a part's two uploads. So
 * if a part's uploads take longer than three, the remaining downloads wait for the last upload.
 */
static void upload_parts(struct overlap *overlap)
{
    size_t released = 0;
    double one_upload_alone = 0;
    bool overlap_pays = true;
    for (size_t i = 0; i < overlap->parts && !overlap->first_failure; i++) {
        struct upload_times times = upload_and_add(overlap, i);
        if (i == 0)
            one_upload_alone = times.b; /* the first also starts the staging */
        else if (!overlap->is_pinned && times.a + times.b > 3 * one_upload_alone)
            overlap_pays = false;
        for (; overlap_pays && released <= i; released++)
            sem_post(&overlap->launched);
    }
    for (; released < overlap->parts; released++)
        sem_post(&overlap->launched);
}

static void *download_parts(void *argument)
{
    struct overlap *overlap = argument;
    note(overlap, cuvet_init(overlap->device));
    for (size_t i = 0; i < overlap->parts && !overlap->first_failure; i++) {
        while (sem_wait(&overlap->launched) != 0)
            continue;
        struct part part = part_of(overlap, i);
        note(overlap, cuvet_memcpy_async((char *)overlap->host->c + part.offset, part.addition.c,
                                         part.bytes, CUVET_DEVICE_TO_HOST, part.addition.stream));
    }
    return NULL;
}

static void run_both_directions(struct overlap *overlap)
{
    pthread_t downloader;
    sem_init(&overlap->launched, 0, 0);
    int error = pthread_create(&downloader, NULL, download_parts, overlap);
    if (error)
        cli_die(STATUS_FAILED, "--overlap cannot start its second thread: %s", strerror(error));
    upload_parts(overlap);
    pthread_join(downloader, NULL);
    sem_destroy(&overlap->launched);
}

int overlap_add(int device, const struct vectors *host, const struct addition *whole,
                bool is_pinned)
{
    struct overlap overlap = {device, host, whole, is_pinned,
                              .parts = is_pinned ? PINNED_PARTS : PAGEABLE_PARTS};
    for (size_t i = 0; i < overlap.parts && !overlap.first_failure; i++)
        note(&overlap, cudaStreamCreateWithFlags(&overlap.streams[i], cudaStreamNonBlocking));
    if (!overlap.first_failure)
        run_both_directions(&overlap);
    for (size_t i = 0; i < overlap.parts && overlap.streams[i]; i++) {
        note(&overlap, cudaStreamSynchronize(overlap.streams[i]));
        cudaStreamDestroy(overlap.streams[i]);
    }
    return overlap.first_failure;
}
