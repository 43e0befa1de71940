export * from './since.ts';
