/* Opens one reliable, connectionless libfabric endpoint. The library is loaded only when it is asked for. */
#ifndef RW_TRANSPORT_OFI_PROVIDER_H
#define RW_TRANSPORT_OFI_PROVIDER_H

#if __has_include(<rdma/fabric.h>)
#define RW_HAS_OFI 1

#include "transport/core.h"

#include <rdma/fabric.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>

struct rw_provider {
    /* The library's exported functions. All else goes through its objects' tables. */
    __typeof__(fi_getinfo) *getinfo;
    __typeof__(fi_dupinfo) *dupinfo;
    __typeof__(fi_freeinfo) *freeinfo;
    __typeof__(fi_fabric) *open_fabric;
    __typeof__(fi_strerror) *strerror;

    struct fi_info *offers;
    struct fi_info *info;
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    struct fid_av *addresses;
    struct fid_cq *cq;
    struct fid_ep *endpoint;
};

/* Start from zeroes. Close it even after a failure. */
bool rw_provider_open(struct rw_provider *provider, const struct rw_core_options *options,
                      struct rw_error *error);
/* Only fills in `offers`. False without libfabric. */
bool rw_provider_list(struct rw_provider *provider, struct rw_error *error);
void rw_provider_close(struct rw_provider *provider);

#endif
#endif
