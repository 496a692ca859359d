#include "sharing.h"

#include "cache.h"
#include "findings.h"
#include "triage/watch/cuda-types.h"
#include "triage/watch/kernels.h"

#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define MARK "cuvet guard"

enum { CANNOT_MAP = 205, NAME_SIZE = 8, PATIENCE_SECONDS = 10 };

struct ticket {
    char mark[sizeof MARK];
    char server[NAME_SIZE]; /* its name in the abstract namespace */
    uint32_t name_length;
    uint64_t start, size, offset, mapped;
};
_Static_assert(sizeof(struct ticket) <= sizeof(struct shared_handle), "a ticket must fit");

/* One byte, and one descriptor. */
struct parcel {
    char byte;
    struct iovec data;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr message;
};

static int server = -1;

static void parcel_prepare(struct parcel *parcel)
{
    *parcel = (struct parcel){.data = {&parcel->byte, 1}};
    parcel->message = (struct msghdr){.msg_iov = &parcel->data,
                                      .msg_iovlen = 1,
                                      .msg_control = parcel->control,
                                      .msg_controllen = sizeof parcel->control};
}

static void limit_waiting(int connection)
{
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = PATIENCE_SECONDS},
               sizeof(struct timeval));
}

static int descriptor_for(uint64_t start)
{
    int descriptor = -1;
    guard_lock();
    const struct block *block = block_at(start);
    if (block && block->state == BLOCK_LIVE && block->is_shared &&
        DRIVER(cuMemExportToShareableHandle, &descriptor, block->memory, AS_DESCRIPTOR, 0) != 0)
        descriptor = -1;
    guard_unlock();
    return descriptor;
}

/* Only the same user gets an answer, and only for memory that the program has shared. */
static void answer(int connection)
{
    struct ucred peer;
    uint64_t start;
    limit_waiting(connection);
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 ||
        peer.uid != geteuid() ||
        recv(connection, &start, sizeof start, MSG_WAITALL) != sizeof start)
        return;
    int descriptor = descriptor_for(start);
    if (descriptor < 0)
        return;
    struct parcel parcel;
    parcel_prepare(&parcel);
    struct cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);
    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof descriptor), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
    sendmsg(connection, &parcel.message, MSG_NOSIGNAL);
    close(descriptor);
}

static void *serve(void *unused)
{
    for (int connection; (connection = accept4(server, NULL, NULL, SOCK_CLOEXEC)) >= 0;
         close(connection))
        answer(connection);
    return unused;
}

/* Linux chooses the name. The thread takes none of the program's signals. */
static bool start_server(void)
{
    server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (server < 0)
        return false;
    sigset_t all, former;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    bool has_started =
        bind(server, &(struct sockaddr){.sa_family = AF_UNIX}, sizeof(sa_family_t)) == 0 &&
        listen(server, SOMAXCONN) == 0 && pthread_create(&thread, NULL, serve, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    if (!has_started) {
        close(server);
        server = -1;
    }
    return has_started;
}

int sharing_export(struct shared_handle *handle, uint64_t address)
{
    struct sockaddr_un name;
    socklen_t length = sizeof name;
    guard_lock();
    struct block *block = block_at(address);
    bool is_shared = block && block->state == BLOCK_LIVE && !block->is_imported &&
                     (server >= 0 || start_server()) &&
                     getsockname(server, (struct sockaddr *)&name, &length) == 0 &&
                     length <= sizeof name.sun_family + NAME_SIZE;
    if (is_shared) {
        guard_counts()->shared += !block->is_shared;
        block->is_shared = true;
        struct ticket ticket = {MARK,
                                "",
                                length,
                                block->allocation.start,
                                block->allocation.size,
                                block->allocation.start - block->base,
                                block->mapped};
        memcpy(ticket.server, name.sun_path, length - sizeof name.sun_family);
        *handle = (struct shared_handle){0};
        memcpy(handle, &ticket, sizeof ticket);
    }
    guard_unlock();
    return is_shared ? 0 : CUDA_INVALID_VALUE;
}

bool sharing_is_ours(const struct shared_handle *handle)
{
    return memcmp(handle->bytes, MARK, sizeof MARK) == 0;
}

static int fetch_descriptor(const struct ticket *ticket)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    struct parcel parcel;
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), descriptor = -1;
    if (connection < 0)
        return -1;
    memcpy(name.sun_path, ticket->server, NAME_SIZE);
    parcel_prepare(&parcel);
    limit_waiting(connection);
    if (connect(connection, (struct sockaddr *)&name, ticket->name_length) == 0 &&
        send(connection, &ticket->start, sizeof ticket->start, MSG_NOSIGNAL) > 0 &&
        recvmsg(connection, &parcel.message, MSG_CMSG_CLOEXEC) > 0 &&
        CMSG_FIRSTHDR(&parcel.message))
        memcpy(&descriptor, CMSG_DATA(CMSG_FIRSTHDR(&parcel.message)), sizeof descriptor);
    close(connection);
    return descriptor;
}

int sharing_import(uint64_t *address, const struct shared_handle *handle)
{
    struct ticket ticket;
    memcpy(&ticket, handle, sizeof ticket);
    struct context *context = context_current();
    int descriptor = context && ticket.name_length <= sizeof(sa_family_t) + NAME_SIZE
                         ? fetch_descriptor(&ticket)
                         : -1;
    if (descriptor < 0)
        return CANNOT_MAP;
    uint64_t memory = 0;
    int code = DRIVER(cuMemImportFromShareableHandle, &memory, descriptor, AS_DESCRIPTOR);
    close(descriptor);
    guard_lock();
    struct block *block = code == 0 ? block_map(context, ticket.mapped, memory) : NULL;
    if (block) {
        block->allocation =
            (struct allocated){.start = block->base + ticket.offset, .size = ticket.size};
        block->is_imported = true;
        *address = block->allocation.start;
    }
    guard_unlock();
    return block ? 0 : CANNOT_MAP;
}

int sharing_close(uint64_t address)
{
    guard_lock();
    struct block *block = block_at(address);
    bool is_open = block && block->state == BLOCK_LIVE && block->is_imported;
    if (is_open && !kernels_are_captured()) {
        cache_add(block, true);
        cache_evict(block);
    }
    guard_unlock();
    return is_open ? 0 : CUDA_INVALID_VALUE;
}
