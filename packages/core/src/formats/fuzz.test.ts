/** Damaged text is read, or refused in words. `RANKWATCH_FUZZ=100` makes it a hundred times as thorough. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { RankwatchError } from '../model/error.ts';
import { parseSweep } from '../sweeps/sweep-file.ts';
import { readTables } from '../sweeps/tables/read-tables.ts';
import { Damage } from '../testing/damage.ts';
import { formatHostlist, isHostName, parseHostfile, parseHostlist } from './hostlist.ts';

const ROUNDS = 400 * Number(process.env['RANKWATCH_FUZZ'] ?? 1);
const samples = join(import.meta.dirname, '../sweeps/tables/samples');

function fuzz(inputs: string[], read: (text: string) => void): void {
  let readable = 0;
  for (let seed = 0; seed < ROUNDS; seed++) {
    const damage = new Damage(seed);
    const text = damage.text(damage.pick(inputs)!);
    try {
      read(text);
      readable++;
    } catch (error) {
      if (!(error instanceof RankwatchError))
        throw new Error(`seed ${seed}: ${String(error)}, on ${JSON.stringify(text.slice(0, 300))}`, {
          cause: error,
        });
    }
  }
  expect(readable).toBeGreaterThan(ROUNDS / 50);
}

test('hostlists and hostfiles give only host names, which read back as they are written', () => {
  const check = (hosts: string[]) => {
    expect(hosts.every(isHostName)).toBe(true);
    expect(parseHostlist(formatHostlist(hosts)).toSorted().join()).toBe(hosts.toSorted().join());
  };
  fuzz(['n[01-04,07],login', 'r[1-2]n[8-11]', 'a:4,b.example,c9,c10,c09'], (text) =>
    check(parseHostlist(text)),
  );
  fuzz(['# rack\nn1 slots=4\r\nada@n[2-3]:2\n^n2\n'], (text) => check(parseHostfile(text)));
}, 0);

test("other benchmarks' tables give only sizes and figures that can be stored", () => {
  const files = readdirSync(samples).filter((name) => name.endsWith('.txt'));
  fuzz(
    files.map((name) => readFileSync(join(samples, name), 'utf8')),
    (text) => {
      const rows = readTables(text).flatMap((table) => table.rows);
      expect(
        rows.filter(
          ({ sizeBytes, value }) =>
            !(Number.isSafeInteger(sizeBytes) && Number.isFinite(value) && value >= 0),
        ),
      ).toEqual([]);
    },
  );
}, 0);

test('sweep files', () => {
  const files = [
    'name: a\nschedule: "0 2 * * *"\ntimezone: UTC\nbenchmark: latency\nmatrix: { np: [2], sizes: [8, 1:4K], env.A: [1] }\nslurm: { nodes: 2 }\n',
    '{ "name": "a", "command": ["mpirun", "-np", "{np}", "{sizes}"], "sizes": "1:8", "matrix": { "np": [2, 4], "mpi": ["/opt/a"] } }',
  ];
  fuzz(files, (text) => void parseSweep(text));
}, 0);
