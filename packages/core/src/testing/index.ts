export * from './histories.ts';
export * from './job.ts';
export * from './rank-script.ts';
export * from './sample-jobs.ts';
export * from './damage.ts';
