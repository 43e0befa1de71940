/** The first chunk, which main.ts loads. */
import { enterFront } from './front/enter.ts';

// Before the rest is loaded, since this process is replaced if that succeeds.
if (process.argv[2] === 'watch') enterFront();

export const done = import('./command-line/run.ts').then(({ runCommandLine }) => runCommandLine());
