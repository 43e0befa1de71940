/*
 * All of a site agent that stays root. It does one thing: it starts an inspector, which is a process with the
 * rights of one user. It keeps no state, and takes from the agent no pid, uid or path, only a socket, whose
 * peer the kernel names. It ends with the agent.
 *
 * Usage: rankwatch-helper AGENT_UID, with the channel to the agent as descriptor 3.
 */
#include "host/channel.h"
#include "host/helper/inspector.h"
#include "host/helper/process.h"

#include <dirent.h>
#include <grp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* src/helper.ts repeats these. Each is answered with a new channel, on which inspectors are announced until
 * it closes. */
enum request {
    /* For the peer of the socket that comes with it. */
    START_FOR_PEER,
    /* For each user who has a process, since ranks that hang cannot connect to a restarted agent. */
    START_FOR_ALL,
};

enum {
    AGENT = 3,
    MAX_USERS = 4096,
};

static uid_t agent_uid;

/* Its real and saved user is the agent's, so the user cannot stop it, and it is not one of their processes.
 */
static void start_inspector(const struct rw_owner *owner, int announcements)
{
    int32_t ends[2];
    if (owner->uid == 0 || !rw_channel_pair(ends))
        return;
    if (fork() == 0) {
        close(announcements);
        close(ends[0]);
        if (setgroups(owner->group_count, owner->groups) == 0 &&
            setresgid(owner->gid, owner->gid, owner->gid) == 0 &&
            setresuid(agent_uid, owner->uid, agent_uid) == 0 && prctl(PR_SET_DUMPABLE, 0) == 0)
            rw_inspect(ends[1]);
        _exit(0);
    }
    const uint32_t ids[] = {owner->uid, owner->gid};
    rw_channel_send(announcements, &(struct rw_message){.body_bytes = sizeof ids, .fds = {ends[0], -1}}, ids);
    close(ends[0]);
    close(ends[1]);
}

static void start_for_peer(int connection, int announcements)
{
    static struct rw_owner owner;
    struct rw_process process;
    bool is_known = rw_process_pin_peer(&process, connection, &owner);
    close(connection);
    if (!is_known)
        return;
    close(process.folder);
    start_inspector(&owner, announcements);
}

static bool is_new(const struct rw_owner *owner)
{
    static uint64_t known[MAX_USERS];
    static int count;
    uint64_t ids = (uint64_t)owner->uid << 32 | owner->gid;
    for (int index = 0; index < count; index++) {
        if (known[index] == ids)
            return false;
    }
    if (count == MAX_USERS)
        return false;
    known[count++] = ids;
    return true;
}

static void start_for_all(int announcements)
{
    static struct rw_owner owner;
    DIR *all = opendir("/proc");
    for (struct rw_process process; all && rw_process_pin_next(&process, all, &owner);) {
        close(process.folder);
        if (owner.uid != agent_uid && is_new(&owner))
            start_inspector(&owner, announcements);
    }
    if (all)
        closedir(all);
}

/* In a child, so that nothing which /proc does can hold the helper up. */
static bool answer(const struct rw_message *request)
{
    int32_t ends[2];
    if (!rw_channel_pair(ends))
        return rw_channel_send(AGENT, &(struct rw_message){.code = -1, RW_NO_FDS}, NULL);
    if (fork() == 0) {
        close(AGENT);
        close(ends[0]);
        if (request->code == START_FOR_PEER)
            start_for_peer(request->fds[0], ends[1]);
        else if (request->code == START_FOR_ALL)
            start_for_all(ends[1]);
        _exit(0);
    }
    bool is_sent = rw_channel_send(AGENT, &(struct rw_message){.fds = {ends[0], -1}}, NULL);
    close(ends[0]);
    close(ends[1]);
    return is_sent;
}

int main(int count, char **words)
{
    agent_uid = count == 2 ? (uid_t)strtoul(words[1], NULL, 10) : 0;
    if (agent_uid == 0 || getuid() != 0 || chdir("/") != 0) {
        fputs("rankwatch-helper: only `rankwatch agent --site` starts this, as root\n", stderr);
        return 2;
    }
    signal(SIGCHLD, SIG_IGN);
    /* Under Yama, a rank lets only the agent's descendants read it. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    for (struct rw_message request; rw_channel_receive(AGENT, &request, NULL, 0, -1) == RW_RECEIVED;) {
        bool is_answered = answer(&request);
        rw_message_close_fds(&request);
        if (!is_answered)
            break;
    }
    return 0;
}
