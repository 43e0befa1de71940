/* Open MPI's transports, the BTLs. Their records are private to it, so whatever does not check out is left
 * unseen. */
#ifndef RW_PROBE_OPAL_TRANSPORTS_H
#define RW_PROBE_OPAL_TRANSPORTS_H

enum {
    RW_OPAL_MAX_TRANSPORTS = 64
};

typedef int rw_opal_callback(void);

struct rw_opal_transport {
    const char *name;
    /* NULL for one that needs none, as tcp and self. */
    rw_opal_callback *progress;
};

/* Lists those that are initialised, and returns how many. */
int rw_opal_list_transports(struct rw_opal_transport transports[static RW_OPAL_MAX_TRANSPORTS]);

enum rw_opal_pml {
    /* The library is not Open MPI, or does not show which it uses. */
    RW_OPAL_PML_UNKNOWN,
    /* Only it sends messages through the BTLs. Under any other PML one may be initialised, and rightly have
     * no callback. */
    RW_OPAL_PML_OB1,
    RW_OPAL_PML_OTHER,
};

enum rw_opal_pml rw_opal_selected_pml(void);

#endif
