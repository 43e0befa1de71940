/*
 * How a rank gives its segment to the node's site agent. Jobs outlive upgrades, so none of this may change.
 *
 * The rank connects to the socket and sends one byte, with the segment's descriptor. It states nothing: the
 * kernel says who it is. It keeps both descriptors open, so that a later agent can find the segment again.
 */
#ifndef RW_TELEMETRY_HANDOVER_H
#define RW_TELEMETRY_HANDOVER_H

/* Names the agent's folder, in a job that the site watches. */
#define RW_SITE_VARIABLE "RANKWATCH_SITE_DIR"
#define RW_SITE_SOCKET "/agent.sock"
/* It is there while the site's switch is on. */
#define RW_SITE_SWITCH "/on"

/* Of a segment's file, and of its memfd's name. */
#define RW_SEGMENT_ENDING ".segment"

enum rw_site_request {
    RW_SITE_SEGMENT = 's',
    /* From a command, which the agent answers with a session of its user on the hub. */
    RW_SITE_SIGN_IN = 'i',
};

#endif
