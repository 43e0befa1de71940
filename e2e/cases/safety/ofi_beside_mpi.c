/*
 * HEALTHY: a rank that also uses libfabric, as storage clients and OpenSHMEM do. It sends itself one message.
 * usage: ofi_beside_mpi PROVIDER completion|domain|alias
 * With `completion`, libfabric 2's tcp provider knows its domain by the address of its table of functions.
 */
#include <mpi.h>
#include <rdma/fabric.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(call) must(#call, call)

static struct fid_domain *domain;
static struct fid_ep *endpoint;
static struct fid_cq *queue;
static struct fid_av *addresses;

static void must(const char *call, long result)
{
    if (result == 0)
        return;
    printf("%s: %s\n", call, fi_strerror(-result));
    exit(3);
}

static void open_endpoint(const char *provider, enum fi_threading threading)
{
    struct fi_info *wanted = fi_allocinfo();
    struct fi_info *info;
    struct fid_fabric *fabric;
    wanted->caps = FI_MSG;
    wanted->ep_attr->type = FI_EP_RDM;
    wanted->fabric_attr->prov_name = strdup(provider);
    wanted->domain_attr->threading = threading;
    MUST(fi_getinfo(FI_VERSION(1, 17), "127.0.0.1", NULL, FI_SOURCE, wanted, &info));
    MUST(fi_fabric(info->fabric_attr, &fabric, NULL));
    MUST(fi_domain(fabric, info, &domain, NULL));
    MUST(fi_cq_open(domain, &(struct fi_cq_attr){.format = FI_CQ_FORMAT_CONTEXT}, &queue, NULL));
    MUST(fi_av_open(domain, &(struct fi_av_attr){.type = FI_AV_TABLE}, &addresses, NULL));
    MUST(fi_endpoint(domain, info, &endpoint, NULL));
    MUST(fi_ep_bind(endpoint, &queue->fid, FI_SEND | FI_RECV));
    MUST(fi_ep_bind(endpoint, &addresses->fid, 0));
    MUST(fi_enable(endpoint));
}

/* An alias shares the endpoint's tables. Whatever closing it has freed is then overwritten. */
static void close_an_alias(void)
{
    struct fid_ep *alias;
    MUST(fi_ep_alias(endpoint, &alias, FI_TRANSMIT));
    MUST(fi_close(&alias->fid));
    for (int size = 16; size < 4096; size += 16)
        memset(malloc(size), 0x5a, size);
}

static void send_to_self(void)
{
    char name[128];
    char in[8] = "";
    char out[8] = "hello";
    size_t length = sizeof name;
    fi_addr_t self;
    struct fi_context2 contexts[2];
    struct fi_cq_entry entry;
    long sent;
    MUST(fi_getname(&endpoint->fid, name, &length));
    MUST(fi_av_insert(addresses, name, 1, &self, 0, NULL) - 1);
    MUST(fi_recv(endpoint, in, sizeof in, NULL, FI_ADDR_UNSPEC, &contexts[0]));
    while ((sent = fi_send(endpoint, out, sizeof out, NULL, self, &contexts[1])) == -FI_EAGAIN)
        fi_cq_read(queue, NULL, 0);
    MUST(sent);
    for (int done = 0; done < 2;)
        done += fi_cq_read(queue, &entry, 1) == 1;
    printf("received '%s'\n", in);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    open_endpoint(argv[1], strcmp(argv[2], "completion") == 0 ? FI_THREAD_COMPLETION : FI_THREAD_DOMAIN);
    if (strcmp(argv[2], "alias") == 0)
        close_an_alias();
    send_to_self();
    MUST(fi_close(&endpoint->fid));
    MUST(fi_close(&addresses->fid));
    MUST(fi_close(&queue->fid));
    MUST(fi_close(&domain->fid));
    return MPI_Finalize();
}
