/** What a sweep reads from a command's output, and what `import` stores. */
import { copyFileSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ImportOutcome, SweepResult } from '@rankwatch/core/sweeps';
import { describe, expect } from 'vitest';
import { builtCommand, type Sandbox } from '../support/sandbox.ts';
import { test } from './fixture.ts';

const tableOf = (value: string) => `# OSU MPI Latency Test v7.5\n# Size Avg Latency(us)\n8 ${value}\n`;

async function run(sandbox: Sandbox, sweep: object) {
  writeFileSync(join(sandbox.folder, 'table'), tableOf('1.50'));
  writeFileSync(join(sandbox.folder, 'sweep.json'), JSON.stringify({ name: 'test', ...sweep }));
  const command = sandbox.rankwatch(['sweep', 'run', 'sweep.json', '--json']);
  const exit = await command.exited;
  if (exit === 2) throw new Error(command.stderr);
  return { exit, ...(JSON.parse(command.stdout) as SweepResult) };
}

describe('a trial', () => {
  test('that measured nothing fails, says why, and is not narrowed', async ({ sandbox }) => {
    const { exit, cells } = await run(sandbox, {
      command: ['head', '-n', '{lines}', 'table'],
      matrix: { lines: [0, 2] },
    });
    const failed = (sentence: RegExp) => ({
      trials: [{ outcome: 'failed', kind: 'no-results', sentence: expect.stringMatching(sentence) }],
      narrowing: null,
    });
    expect(exit).toBe(1);
    expect(cells).toMatchObject([
      failed(/printed no table.*"measure: false"/),
      failed(/header of latency, but no row/),
    ]);
  });

  test('has the tables before and after a burst of a million log lines', async ({ sandbox }) => {
    const script =
      "cat table; yes 'n1:101 [0] NCCL INFO a line' | head -n 1000000; sed s/MPI/MPI-CUDA/ table";
    expect(await run(sandbox, { command: ['sh', '-c', script] })).toMatchObject({
      exit: 0,
      cells: [{ series: ['latency', 'latency, CUDA'].map((table) => ({ table, rows: [{ value: 1.5 }] })) }],
    });
  });

  test('is not held up for good by a stopped watch, and says that output was lost', async ({ sandbox }) => {
    // The job's parent is the front, whose children include the watch.
    const script = `watch=$(for pid in $(cat /proc/$PPID/task/*/children); do grep -qs '^Threads:.1$' /proc/$pid/status || echo $pid; done)
      cat table; kill -STOP $watch; yes line | head -n 200000; kill -CONT $watch`;
    const { exit, cells } = await run(sandbox, { command: ['sh', '-c', script] });
    expect(exit).toBe(1);
    expect(cells).toMatchObject([
      { trials: [{ kind: 'lost-results', sentence: expect.stringContaining('were lost') }], narrowing: null },
    ]);
  });
});

describe('import', () => {
  const statuses = async (sandbox: Sandbox, ...words: string[]) =>
    (await sandbox.json<ImportOutcome[]>('import', ...words)).map(({ status }) => status);

  test('stores equal nights as runs, and a copy once, and says which', async ({ sandbox }) => {
    await sandbox.up();
    const path = (name: string) => join(sandbox.folder, name);
    const nights = Array.from({ length: 14 }, (_, day) => {
      const at = Date.now() / 1000 - (13 - day) * 86_400;
      writeFileSync(path(`night-${day}`), tableOf(day < 10 ? '1.40' : '2.00'));
      utimesSync(path(`night-${day}`), at, at);
      return `night-${day}`;
    });
    expect(await statuses(sandbox, ...nights)).toEqual(nights.map(() => 'stored'));
    expect(await sandbox.json('sweep', 'list')).toMatchObject([
      { regressions: [{ before: expect.closeTo(1.4), after: expect.closeTo(2) }] },
    ]);

    copyFileSync(path('night-13'), path('copy'));
    const saved = `\uFEFF${readFileSync(path('night-0'), 'utf8').replaceAll('\n', '\r\n')}`;
    writeFileSync(path('saved'), saved, 'utf16le');
    const again = sandbox.start([
      'sh',
      '-c',
      'cat night-1 | "$@"',
      'sh',
      ...builtCommand,
      'import',
      'night-3',
      'copy',
      'saved',
      '-',
    ]);
    expect(await again.exited).toBe(0);
    expect(again.stdout.match(/^\S+(?=: already stored, as run )/gm)).toEqual([
      'night-3',
      'copy',
      'saved',
      '-',
    ]);
    expect(again.stdout).toContain('Nothing was stored.');
  });

  test('asks for a name that a file lacks, and fails a table with wrong data', async ({ sandbox }) => {
    await sandbox.up();
    writeFileSync(join(sandbox.folder, 'good'), tableOf('1.50'));
    const old = '# size count type redop root time algbw busbw #wrong\n8 2 float none -1 9.50 0.00 0.00 3\n';
    writeFileSync(join(sandbox.folder, 'old'), old);
    await expect(statuses(sandbox, 'good', 'old')).rejects.toThrow(
      'old: the table at line 1 does not say which test it is',
    );
    expect(await sandbox.json('sweep', 'list')).toEqual([]);

    const named = sandbox.rankwatch([
      'import',
      'old',
      '--test',
      'alltoall_perf',
      '--date',
      '2025-03-01T02:00:00Z',
    ]);
    expect(await named.exited).toBe(1);
    const shown = sandbox.rankwatch(['sweep', 'show', 'imported', '--json']);
    await shown.exited;
    expect(JSON.parse(shown.stdout)).toMatchObject({
      startedAt: Date.UTC(2025, 2, 1, 2),
      failingCells: 1,
      cells: [
        {
          values: { table: 'alltoall' },
          series: [],
          trials: [{ outcome: 'failed', sentence: "The benchmark's own check found wrong data at 8 B." }],
        },
      ],
    });
  });
});
