#include "transport/tcp/interface.h"

#include <errno.h>
#include <ifaddrs.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>

/* A link-local address means nothing to another host without that host's own interface number. */
static bool is_usable(const struct ifaddrs *entry, sa_family_t family)
{
    if (!entry->ifa_addr || entry->ifa_addr->sa_family != family || !(entry->ifa_flags & IFF_UP))
        return false;
    return family == AF_INET ||
           !IN6_IS_ADDR_LINKLOCAL(&((const struct sockaddr_in6 *)entry->ifa_addr)->sin6_addr);
}

static const struct ifaddrs *search(const struct ifaddrs *entry, sa_family_t family, const char *name,
                                    bool wants_loopback)
{
    for (; entry; entry = entry->ifa_next) {
        bool is_loopback = entry->ifa_flags & IFF_LOOPBACK;
        bool is_default = is_loopback == wants_loopback && (entry->ifa_flags & IFF_RUNNING);
        if (is_usable(entry, family) && (name ? strcmp(entry->ifa_name, name) == 0 : is_default))
            return entry;
    }
    return NULL;
}

static void explain_absence(const struct ifaddrs *entry, const char *name, struct rw_error *error)
{
    char choices[160] = "";
    for (size_t used = 0; entry && used < sizeof choices; entry = entry->ifa_next) {
        if (is_usable(entry, AF_INET))
            used += (size_t)snprintf(choices + used, sizeof choices - used, "%s%s", used ? ", " : "",
                                     entry->ifa_name);
    }
    rw_fail(error, RW_UNAVAILABLE, -1,
            "tcp finds no network interface %s%sthat is up and has an address; there is %s", name ? name : "",
            name ? " " : "", choices[0] ? choices : "none");
}

bool rw_interface_find(const char *name, bool wants_loopback, struct rw_interface *found,
                       struct rw_error *error)
{
    struct ifaddrs *entries;
    if (getifaddrs(&entries) != 0) {
        rw_fail(error, RW_UNAVAILABLE, -1, "tcp cannot list the network interfaces: %s", strerror(errno));
        return false;
    }
    const struct ifaddrs *entry = search(entries, AF_INET, name, wants_loopback);
    if (!entry)
        entry = search(entries, AF_INET6, name, wants_loopback);
    if (entry) {
        bool is_ipv4 = entry->ifa_addr->sa_family == AF_INET;
        *found = (struct rw_interface){.address_length = is_ipv4 ? sizeof(struct sockaddr_in)
                                                                 : sizeof(struct sockaddr_in6)};
        memcpy(&found->address, entry->ifa_addr, found->address_length);
        snprintf(found->name, sizeof found->name, "%s", entry->ifa_name);
    } else {
        explain_absence(entries, name, error);
    }
    freeifaddrs(entries);
    return entry != NULL;
}
