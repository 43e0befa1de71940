export * from './histories.ts';
export * from './scripted-step.ts';
export * from './rank-script.ts';
export * from './sample-steps.ts';
export * from './damage.ts';
export * from './fabric.ts';
export * from './timed-step.ts';
export * from './timed-host.ts';
