/* oxlint-disable typescript/no-unsafe-type-assertion -- The type exists only for the compiler. */

/**
 * A reading of one host's clock, in milliseconds. Hosts' clocks have nothing in common, so it is typed as a symbol, which the
 * compiler lets nobody compare or subtract. `quietMs` gives a rank's time by its own host's clock.
 */
export type HostTime = symbol & { readonly clock: 'host' };

export const toHostTime = (ms: number): HostTime => ms as unknown as HostTime;

/** For the log, and for two readings that are known to be of one host. */
export const fromHostTime = (time: HostTime): number => time as unknown as number;
