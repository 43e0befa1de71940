import { requireChunk } from './runtime/chunks.ts';

// Node's own answers to these are to open a debugger that any user of the host can reach, and to die.
for (const signal of ['SIGUSR1', 'SIGUSR2']) process.on(signal, () => {});
if (process.features.inspector) process.getBuiltinModule('node:inspector').close();

await requireChunk('./command.cjs')['done'];
