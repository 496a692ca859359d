#include "overlap.h"

#include "common/cli.h"
#include "cuvet.h"

#include <cuda_runtime_api.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>

enum { PART_ALIGNMENT = 1024 };

/* A copy of pageable memory holds its caller, so each direction has a thread. */
struct overlap {
    int device;
    const struct vectors *host;
    const struct addition *whole;
    size_t parts;
    cudaStream_t streams[OVERLAP_MOST_PARTS];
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

static int upload_and_add(const struct overlap *overlap, const struct part *part)
{
    int code = upload(part->addition.a, overlap->host->a, part);
    if (!code)
        code = upload(part->addition.b, overlap->host->b, part);
    return code ? code : cuvet_check_launch(launch_tuned_add(&part->addition));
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
    for (size_t i = 0; i < overlap->parts; i++) {
        struct part part = part_of(overlap, i);
        if (!overlap->first_failure)
            note(overlap, upload_and_add(overlap, &part));
        sem_post(&overlap->launched);
    }
    pthread_join(downloader, NULL);
    sem_destroy(&overlap->launched);
}

int overlap_add(int device, const struct vectors *host, const struct addition *whole, size_t parts)
{
    struct overlap overlap = {.device = device, .host = host, .whole = whole, .parts = parts};
    for (size_t i = 0; i < parts && !overlap.first_failure; i++)
        note(&overlap, cudaStreamCreateWithFlags(&overlap.streams[i], cudaStreamNonBlocking));
    if (!overlap.first_failure)
        run_both_directions(&overlap);
    for (size_t i = 0; i < parts && overlap.streams[i]; i++) {
        note(&overlap, cudaStreamSynchronize(overlap.streams[i]));
        cudaStreamDestroy(overlap.streams[i]);
    }
    return overlap.first_failure;
}
