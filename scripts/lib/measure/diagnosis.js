/** From the last rank blocking until the report holds a proven finding. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { root } from '../checkout.js';

const ROUNDS = 5;
const RANKS = '4';
const GIVE_UP_AFTER_MS = 30_000;
const folder = mkdtempSync(join(tmpdir(), 'rankwatch-diagnosis-'));
const report = join(folder, 'report.json');
const env = {
  ...process.env,
  RANKWATCH_DATA_DIR: folder,
  OMPI_ALLOW_RUN_AS_ROOT: '1',
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: '1',
  OMPI_MCA_rmaps_base_oversubscribe: '1',
};

/** @param {string[]} job */
async function measure(job) {
  rmSync(report, { force: true });
  const words = [
    join(root, 'bin/rankwatch.js'),
    'watch',
    '--abort-on',
    'proven',
    '--report',
    report,
    '--',
    ...job,
  ];
  const watch = spawn(process.execPath, words, {
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: GIVE_UP_AFTER_MS,
  });
  const closed = once(watch, 'close');
  let output = '';
  watch.stdout.on('data', (bytes) => (output += String(bytes)));
  while (!existsSync(report) || !readFileSync(report, 'utf8').includes('"proven"')) {
    if (watch.exitCode !== null) throw new Error(`${job.join(' ')} gave no proof`);
    await pause(5);
  }
  const reportedAt = Date.now();
  await closed;
  return (
    (reportedAt - Math.max(...[...output.matchAll(/blocks at (\d+)/g)].map(([, ms]) => Number(ms)))) / 1000
  );
}

try {
  for (const library of ['openmpi', 'mpich']) {
    const program = join(folder, library);
    execFileSync(`mpicc.${library}`, ['-g', join(root, 'e2e/cases/timed_deadlock.c'), '-o', program]);
    for (const words of [[], ['sends']]) {
      const seconds = [];
      for (let round = 0; round < ROUNDS; round++)
        seconds.push(await measure([`mpirun.${library}`, '-np', RANKS, program, ...words]));
      const sorted = seconds.toSorted((a, b) => a - b);
      console.log(
        `${library}, ${words[0] ?? 'receives'}: median ${sorted[ROUNDS >> 1]?.toFixed(2)} s, worst ${sorted.at(-1)?.toFixed(2)} s`,
      );
    }
  }
} finally {
  rmSync(folder, { recursive: true });
}
