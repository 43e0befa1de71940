/**
 * The options of a test, or of a `describe`, that must not run beside others of its stage: it measures speed, or its ranks
 * exchange so many messages that each turn of the scheduler counts. It holds only at the top level of a file.
 */
export const alone = { concurrent: false };
