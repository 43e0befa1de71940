export * from './cluster-view.ts';
export * from './hangs.ts';
export * from './since.ts';
export * from './usage-lines.ts';
export * from './usage-report.ts';
