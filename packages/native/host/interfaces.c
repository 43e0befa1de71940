#include "host/interfaces.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <stdbool.h>
#include <stdio.h>

static bool format_ip(const struct sockaddr *address, char ip[static INET6_ADDRSTRLEN])
{
    if (address->sa_family == AF_INET)
        return inet_ntop(AF_INET, &((const struct sockaddr_in *)address)->sin_addr, ip, INET6_ADDRSTRLEN);
    return address->sa_family == AF_INET6 &&
           inet_ntop(AF_INET6, &((const struct sockaddr_in6 *)address)->sin6_addr, ip, INET6_ADDRSTRLEN);
}

uint32_t rw_interfaces_list(char *text, uint32_t capacity)
{
    struct ifaddrs *all;
    uint32_t used = 0;
    if (getifaddrs(&all) != 0)
        return 0;
    for (const struct ifaddrs *each = all; each; each = each->ifa_next) {
        char ip[INET6_ADDRSTRLEN];
        if (!(each->ifa_flags & IFF_UP) || !each->ifa_addr || !format_ip(each->ifa_addr, ip))
            continue;
        int length = snprintf(text + used, capacity - used, "%s %s\n", each->ifa_name, ip);
        if (length < 0 || (uint32_t)length >= capacity - used)
            break;
        used += (uint32_t)length;
    }
    freeifaddrs(all);
    return used;
}
