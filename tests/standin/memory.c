/* Allocations and copies, refused where a real GPU refuses them. */
#include "api/driver.h"
#include "api/region.h"
#include "internal.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BLOCKS = 256 };

static struct block {
    char *start;
    size_t size, mapped;
    enum region_kind kind;
    int gpu;
    bool is_registered; /* the memory is the caller's */
    unsigned long long id;
} blocks[MOST_BLOCKS];

static struct block *block_at(const void *pointer)
{
    for (struct block *block = blocks; block < blocks + MOST_BLOCKS; block++)
        if ((uintptr_t)pointer - (uintptr_t)block->start < block->size)
            return block;
    return NULL;
}

static void add_block(void *start, size_t size, enum region_kind kind, bool is_registered)
{
    static unsigned long long last_id;
    struct block *block = blocks;
    while (block->size)
        block++;
    *block =
        (struct block){start, size, size, kind, standin_current_gpu(), is_registered, ++last_id};
    standin_tally.allocations += !is_registered;
    standin_tally.pinned_bytes += kind == REGION_PINNED ? size : 0;
}

static void remove_block(struct block *block)
{
    standin_tally.allocations -= !block->is_registered;
    standin_tally.pinned_bytes -= block->kind == REGION_PINNED ? block->size : 0;
    if (!block->is_registered)
        free(block->start);
    *block = (struct block){0};
}

void standin_release_memory(void)
{
    for (struct block *block = blocks; block < blocks + MOST_BLOCKS; block++)
        if (block->size && block->gpu == standin_current_gpu())
            remove_block(block);
}

static cudaError_t allocate(void **pointer, size_t bytes, enum region_kind kind)
{
    int code = standin_begin_unsafe();
    *pointer = NULL;
    if (!code && bytes && (bytes > standin.free_bytes || posix_memalign(pointer, 512, bytes)))
        code = cudaErrorMemoryAllocation;
    if (*pointer)
        add_block(*pointer, bytes, kind, false);
    return standin_end(code);
}

static cudaError_t release(void *pointer, bool pinned)
{
    int code = standin_begin_unsafe();
    if (code || !pointer)
        return standin_end(code);
    struct block *block = block_at(pointer);
    if (!block || block->start != pointer || (block->kind == REGION_PINNED) != pinned)
        return standin_end(cudaErrorInvalidValue);
    code = standin_finish_gpu(block->gpu);
    if (!code)
        remove_block(block);
    return standin_end(code);
}

char *standin_map_part(size_t reserved, size_t mapped)
{
    void *pointer;
    if (allocate(&pointer, reserved, REGION_DEVICE) == cudaSuccess)
        block_at(pointer)->mapped = mapped;
    return pointer;
}

cudaError_t cudaMalloc(void **pointer, size_t bytes)
{
    return allocate(pointer, bytes, REGION_DEVICE);
}

cudaError_t cudaMallocHost(void **pointer, size_t bytes)
{
    return allocate(pointer, bytes, REGION_PINNED);
}

cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned flags)
{
    (void)flags;
    return allocate(pointer, bytes, REGION_PINNED);
}

cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned flags)
{
    return flags ? allocate(pointer, bytes, REGION_MANAGED) : cudaErrorInvalidValue;
}

cudaError_t cudaFree(void *pointer)
{
    return release(pointer, false);
}

cudaError_t cudaFreeHost(void *pointer)
{
    return release(pointer, true);
}

cudaError_t cudaHostUnregister(void *pointer)
{
    return release(pointer, true);
}

cudaError_t cudaHostRegister(void *pointer, size_t bytes, unsigned flags)
{
    (void)flags;
    int code = standin_begin_unsafe();
    if (!code && standin.cannot_register)
        code = cudaErrorNotSupported;
    if (!code && (standin.refuses_pinning || block_at(pointer)))
        code = standin.refuses_pinning ? cudaErrorMemoryAllocation
                                       : cudaErrorHostMemoryAlreadyRegistered;
    if (!code)
        add_block(pointer, bytes, REGION_PINNED, true);
    return standin_end(code);
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    int code = standin_begin();
    if (!code) {
        *free_bytes = standin.free_bytes;
        *total_bytes = STANDIN_TOTAL_BYTES;
    }
    return standin_end(code);
}

static bool is_valid(const void *pointer, size_t bytes, bool belongs_on_device)
{
    const struct block *block = block_at(pointer);
    if (!block)
        return pointer && (!belongs_on_device || standin.shares_page_tables);
    size_t offset = (const char *)pointer - block->start;
    return offset <= block->mapped && bytes <= block->mapped - offset;
}

static int begin_copy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind)
{
    int code = standin_begin();
    bool on_device = kind == cudaMemcpyDeviceToDevice;
    if (!code && !(is_valid(to, bytes, on_device || kind == cudaMemcpyHostToDevice) &&
                   is_valid(from, bytes, on_device || kind == cudaMemcpyDeviceToHost)))
        code = cudaErrorInvalidValue;
    return code;
}

static int wait_for_owner(const void *pointer)
{
    const struct block *block = block_at(pointer);
    return block && block->kind == REGION_DEVICE
               ? standin_finish(standin_default_stream(block->gpu))
               : 0;
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind)
{
    int code = begin_copy(to, from, bytes, kind);
    if (!code && !(code = standin_finish(standin_stream(NULL))) && !(code = wait_for_owner(to)) &&
        !(code = wait_for_owner(from)))
        memmove(to, from, bytes);
    if (!code && standin.leaves_uploads_in_flight && !block_at(from))
        code = standin_queue(standin_stream(NULL), (struct operation){0});
    return standin_end(code);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t handle)
{
    int code = begin_copy(to, from, bytes, kind);
    if (code)
        return standin_end(code);
    cudaStream_t stream = standin_stream(handle);
    code = standin_queue(stream, (struct operation){.to = to, .from = from, .bytes = bytes});
    bool is_pageable = !block_at(to) || !block_at(from);
    standin_tally.pinned_copies += !is_pageable;
    if (!code && is_pageable && !stream->capture)
        code = standin_finish(stream);
    return standin_end(code);
}

cudaError_t cudaMemsetAsync(void *pointer, int byte, size_t bytes, cudaStream_t stream)
{
    int code = standin_begin();
    if (!code && !is_valid(pointer, bytes, true))
        code = cudaErrorInvalidValue;
    struct operation fill = {.to = pointer, .bytes = bytes, .byte = byte};
    return standin_end(code ? code : standin_queue(standin_stream(stream), fill));
}

cudaError_t cudaMemset(void *pointer, int byte, size_t bytes)
{
    return cudaMemsetAsync(pointer, byte, bytes, NULL);
}

int driver_copy(void *destination, const void *source, size_t bytes, bool is_upload)
{
    return cudaMemcpy(destination, source, bytes,
                      is_upload ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost);
}

static void answer(const struct block *block, const char *pointer, CUpointer_attribute attribute,
                   void *value)
{
    bool is_mapped = pointer < block->start + block->mapped;
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        *(unsigned *)value =
            block->kind == REGION_PINNED ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
        break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        *(unsigned *)value = block->kind == REGION_MANAGED;
        break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
        *(CUdeviceptr *)value = (CUdeviceptr)block->start;
        break;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        *(size_t *)value = block->size;
        break;
    case CU_POINTER_ATTRIBUTE_MAPPED:
        *(unsigned *)value = is_mapped;
        break;
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
        *(size_t *)value = is_mapped ? block->mapped : 0;
        break;
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
        *(unsigned long long *)value = block->id;
        break;
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        *(CUcontext *)value = standin_context(block->gpu);
        break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        *(int *)value = block->gpu;
        break;
    default:
        abort();
    }
}

int driver_pointer_attributes(unsigned count, CUpointer_attribute *attributes, void **values,
                              const void *pointer)
{
    int code = standin_begin();
    const struct block *block = code ? NULL : block_at(pointer);
    for (unsigned i = 0; block && i < count; i++)
        answer(block, pointer, attributes[i], values[i]);
    return standin_end(code);
}
