#include "oracle/support/process.h"

#include "oracle/support/child.h"
#include "oracle/support/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int spawn(pid_t *pid, const launch *how, int channel, int log) {
    int shared = how->shared >= 0 ? how->shared : CHILD_INHERITS;
    return child_start(pid, &(child_program){how->arguments,
                                             {CHILD_DEV_NULL, log, log, channel, shared},
                                             how->is_sanitized});
}

int process_start(process *child, const launch *how) {
    int sockets[2] = {-1, -1};
    int pipe_ends[2] = {-1, -1};
    pid_t pid = 0;
    int failure = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0 ||
                          pipe2(pipe_ends, O_CLOEXEC) != 0
                      ? errno
                      : spawn(&pid, how, sockets[1], pipe_ends[1]);
    close(sockets[1]);
    close(pipe_ends[1]);
    if (failure) {
        close(sockets[0]);
        close(pipe_ends[0]);
        return failure;
    }
    fcntl(pipe_ends[0], F_SETFL, O_NONBLOCK);
    *child = (process){.pid = pid, .channel = sockets[0], .log_pipe = pipe_ends[0]};
    return 0;
}

void process_clear_log(process *child) {
    child->log_length = 0;
    child->log[0] = '\0';
}

/* Keeps reading when the log is full, so that the child never blocks. Returns whether it read
 * anything. */
static bool read_log(process *child) {
    char discarded[4096];
    size_t room = sizeof child->log - 1 - child->log_length;
    ssize_t count = room > 0 ? read(child->log_pipe, child->log + child->log_length, room)
                             : read(child->log_pipe, discarded, sizeof discarded);
    if (count > 0 && room > 0) {
        child->log_length += (size_t)count;
        child->log[child->log_length] = '\0';
    }
    return count > 0;
}

void process_catch_up(process *child) {
    while (child->log_length < sizeof child->log - 1 && read_log(child)) {
    }
}

void process_allow(process *child, double seconds) {
    child->dog = watchdog_start();
    child->timeout = seconds;
    child->timed_out = false;
}

/* Waits for the channel to be ready or closed, and keeps the log meanwhile. */
static bool wait_for(process *child, short event) {
    struct pollfd watched[] = {{child->channel, event, 0}, {child->log_pipe, POLLIN, 0}};
    for (;;) {
        double slice = fmin(WATCHDOG_SECONDS / 2, child->timeout / 4);
        if (poll(watched, 2, (int)ceil(slice * 1000)) > 0 && watched[1].revents && !read_log(child))
            watched[1].fd = -1;
        if (watched[0].revents)
            return true;
        child->timed_out = watchdog_has_expired(&child->dog, child->pid, child->timeout);
        if (child->timed_out)
            return false;
    }
}

static bool transfer(process *child, short direction, char *bytes, size_t count) {
    while (count > 0) {
        if (!wait_for(child, direction))
            return false;
        ssize_t moved = direction == POLLOUT
                            ? send(child->channel, bytes, count, MSG_DONTWAIT | MSG_NOSIGNAL)
                            : recv(child->channel, bytes, count, MSG_DONTWAIT);
        if (moved == 0 || (moved < 0 && errno != EAGAIN && errno != EINTR))
            return false;
        if (moved > 0) {
            bytes += moved;
            count -= (size_t)moved;
        }
    }
    return true;
}

void process_pause(process *child) {
    child->is_paused = child->pid && kill(child->pid, SIGSTOP) == 0;
}

bool process_send(process *child, const void *bytes, size_t count) {
    if (child->is_paused)
        kill(child->pid, SIGCONT);
    child->is_paused = false;
    return transfer(child, POLLOUT, (char *)bytes, count);
}

bool process_receive(process *child, void *bytes, size_t count) {
    return transfer(child, POLLIN, bytes, count);
}

int process_stop(process *child, double deadline) {
    int status = 0;
    while (waitpid(child->pid, &status, WNOHANG) == 0) {
        child->timed_out = seconds_now() >= deadline;
        if (child->timed_out) {
            kill(child->pid, SIGKILL);
            waitpid(child->pid, &status, 0);
            break;
        }
        if (!read_log(child))
            poll(NULL, 0, 1);
    }
    process_catch_up(child);
    close(child->channel);
    close(child->log_pipe);
    child->pid = 0;
    return status;
}
