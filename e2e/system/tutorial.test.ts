/** docs/tutorial.md, followed as it is written. */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { Command } from '../support/command.ts';
import { blocksOf, example, linesWith, noticesIn, root } from '../support/manual.ts';
import { endsAtOnce, openMpi } from '../support/mpi.ts';
import { builtCommand } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

/** For the commands before each block of output. The launcher's own lines are left out, since they differ by its version. */
const checks: Record<string, (shell: Command) => Promise<void>> = {
  async 'sum-works'(shell) {
    expect(await shell.exited, shell.stderr).toBe(0);
    example('sum-works').expectText(shell.stdout);
  },
  async 'sum-hangs'(shell) {
    await shell.prints(/^rankwatch: stacks/m);
    // A finding is told again if it changes, as it may while a rank is late.
    const told = linesWith(shell.stderr, /^rankwatch: /);
    example('sum-hangs').expectText(told.replace(/\n[^]*(?=\nrankwatch: COLLECTIVE)/, ''));
    example('sum-finding').expectText(...noticesIn(shell.stderr, 'collective-mismatch'));
    process.kill(-shell.child.pid!, 'SIGINT');
    await shell.exited;
    expect(shell.stderr).toMatch(/saved the run; replay it with: .* open /);
  },
  async 'sum-ended'(shell) {
    await shell.exited;
    example('sum-ended').expectText(
      `${linesWith(shell.stderr, /^rankwatch: (ending|run)/)}\n${shell.stdout}`,
    );
  },
  async 'sum-mended'(shell) {
    expect(await shell.exited, shell.stderr).toBe(0);
    example('sum-mended').expectText(shell.stdout + linesWith(shell.stderr, /^rankwatch: run/));
  },
};

test('the tutorial leads from the hang to the mended line', async ({ sandbox, skip }) => {
  requireTools(skip, ...openMpi.tools, 'eu-stack');
  const { folder } = sandbox;
  const tools = join(folder, 'tools');
  mkdirSync(tools);
  for (const name of ['mpicc', 'mpirun'] as const)
    writeFileSync(join(tools, name), `#!/bin/sh\nexec ${openMpi[name]} "$@"\n`, { mode: 0o755 });
  const PATH = [tools, dirname(builtCommand[0]!), process.env['PATH']].join(':');
  const env = { ...sandbox.env, ...endsAtOnce, PATH, SSH_CONNECTION: undefined };

  const blocks = blocksOf('docs/tutorial.md');
  const program = readFileSync(join(root, 'examples/sum.c'), 'utf8');
  for (const [index, { language, file, text }] of blocks.entries()) {
    if (language === 'c') expect(program).toContain(text);
    if (file) writeFileSync(join(folder, file), text);
    if (language !== 'sh') continue;
    const shell = new Command(['bash', '-c', text], { cwd: folder, env, inOwnSession: true });
    const output = blocks[index + 1]?.output;
    if (output) await checks[output]!(shell);
    else expect(await shell.exited, shell.stderr).toBe(0);
  }

  expect(blocks.flatMap(({ output }) => output ?? [])).toEqual(Object.keys(checks));
  expect(blocks.find(({ file }) => file)?.text).toBe(program);
  expect(readFileSync(join(folder, 'hang.md'), 'utf8')).toContain('MPI_Allreduce (sum.c:19)');
});
