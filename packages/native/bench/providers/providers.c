/* Lists the libfabric providers that the ofi transport could use here, one a line. Exits with 1 without
 * libfabric. */
#include "transport/ofi/provider.h"

#include <stdio.h>

int main(void)
{
#ifdef RW_HAS_OFI
    struct rw_provider provider = {0};
    struct rw_error error = {0};
    bool is_loaded = rw_provider_list(&provider, &error);
    for (const struct fi_info *offer = provider.offers; offer; offer = offer->next)
        puts(offer->fabric_attr->prov_name);
    rw_provider_close(&provider);
    return is_loaded ? 0 : 1;
#else
    return 1;
#endif
}
