/* The locks and the epochs that a rank has on windows. Threads may open and close different ones at once. */
#ifndef RW_TELEMETRY_EPOCHS_H
#define RW_TELEMETRY_EPOCHS_H

#include "telemetry/segment.h"

/* `operation` gives the window, the peer and the site. */
void rw_epoch_open(struct rw_segment *segment, const struct rw_operation *operation, enum rw_epoch_kind kind);
void rw_epoch_unlock(struct rw_segment *segment, const struct rw_operation *operation);

/* Closes those of this kind with every peer. Their counts stay, for the peers' to be held against. */
void rw_epoch_close_all(struct rw_segment *segment, uint64_t window, enum rw_epoch_kind kind);

void rw_epoch_forget_window(struct rw_segment *segment, uint64_t window);

#endif
