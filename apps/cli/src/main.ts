import { enterFront } from './front/enter.ts';

// Node's own answers to these are to open a debugger that any user of the host can reach, and to die.
for (const signal of ['SIGUSR1', 'SIGUSR2']) process.on(signal, () => {});
if (process.features.inspector) process.getBuiltinModule('node:inspector').close();

// Before the rest is loaded, since this process is replaced if that succeeds.
if (process.argv[2] === 'watch') enterFront();
await (await import('./command-line/run.ts')).runCommandLine();
