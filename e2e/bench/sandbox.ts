import { Sandbox } from '../support/sandbox.ts';

/** Where a benchmark runs the product. All that it started ends with the benchmark, also on Ctrl-C. */
export const sandbox = new Sandbox();

process.on('exit', () => sandbox.close());
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
