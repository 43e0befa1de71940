/** An entry of its own, so that only what deals with sweeps loads a YAML parser. */
export * from './exports.ts';
export * from './history/levels.ts';
export * from './history/regressions.ts';
export * from './history/tracks.ts';
export * from './narrowing/narrow.ts';
export * from './narrowing/trials.ts';
export * from './outcome.ts';
export * from './plan.ts';
export * from './rename.ts';
export * from './result-lines.ts';
export * from './results.ts';
export * from './schedule.ts';
export * from './sweep-file.ts';
export * from './sweep.ts';
export * from './tables/read-tables.ts';
export * from './values.ts';
export * from './wording.ts';
