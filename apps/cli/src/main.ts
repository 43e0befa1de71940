import { enterFront } from './front/enter.ts';

// Before the rest is loaded, since this process is replaced if that succeeds.
if (process.argv[2] === 'watch') enterFront();
await (await import('./command-line/run.ts')).runCommandLine();
