import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { identify } from '../host/processes.ts';
import { readSource } from './read-source.ts';

const folder = mkdtempSync(join(tmpdir(), 'source-'));
afterAll(() => rmSync(folder, { recursive: true }));

const LINES = Array.from({ length: 20 }, (_, index) => `line ${index + 1}`);

function write(name: string, changedS: number, text = LINES.join('\n')): string {
  writeFileSync(join(folder, name), text);
  utimesSync(join(folder, name), changedS, changedS);
  return join(folder, name);
}

function read(sourcePath: string, line: number, modulePath?: string): ReturnType<typeof readSource> {
  const frame = {
    name: 'main',
    module: null,
    source: null,
    sourcePath,
    line,
    ...(modulePath && { modulePath }),
  };
  return readSource(identify(process.pid)!, frame);
}

test.for([
  [10, 5, 15],
  [1, 1, 6],
  [20, 15, 20],
] as const)('line %d comes with lines %d to %d', async ([line, firstLine, lastLine]) => {
  expect(await read(write('a b.c', 1000), line)).toMatchObject({
    firstLine,
    lines: LINES.slice(firstLine - 1, lastLine),
    isNewer: false,
    problem: null,
  });
});

test('a file is newer if it was changed after the program was built, or after it started', async () => {
  const [program, later] = [write('app', 2000), Date.now() / 1000 + 60];
  expect((await read(write('old.c', 1000), 3, program)).isNewer).toBe(false);
  expect((await read(write('new.c', 3000), 3, program)).isNewer).toBe(true);
  expect((await read(write('rebuilt.c', later), 3, write('rebuilt', later + 1))).isNewer).toBe(true);
  expect((await read(write('app.py', later), 3)).isNewer).toBe(true);
});

test('what cannot be read says why', async () => {
  execFileSync('mkfifo', [join(folder, 'fifo.c')]);
  const files = [
    join(folder, 'gone.c'),
    join(folder, 'fifo.c'),
    'src/app.c',
    write('short.c', 1, 'one\n'),
    write('data.c', 1, '\0\n\n\n'),
  ];
  expect((await Promise.all(files.map((file) => read(file, 3)))).map(({ problem }) => problem)).toEqual([
    'no such file or directory',
    'it is not a regular file',
    'the program does not say in which folder it is',
    'it has no line 3, so it is not what the program was built from',
    'it is not text',
  ]);
});
