/** From the last rank blocking until the report holds a proven finding. */
import { existsSync, rmSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { compileCase, launch, mpich, openMpi } from '../support/mpi.ts';
import { medianOf } from './figures.ts';
import { sandbox } from './sandbox.ts';

const ROUNDS = 7;

async function secondsToProof(job: string[]): Promise<number> {
  rmSync(sandbox.reportFile, { force: true });
  const watch = sandbox.startWatch(job, ['--abort-on', 'proven']);
  while (!existsSync(sandbox.reportFile) || sandbox.report().findings[0]?.certainty !== 'proven') {
    if (watch.child.exitCode !== null) throw new Error(`${job.join(' ')} gave no proof`);
    await pause(5);
  }
  const reportedAt = Date.now();
  await watch.exited;
  const blockedAt = [...watch.stdout.matchAll(/blocks at (\d+)/g)].map(([, ms]) => Number(ms));
  return (reportedAt - Math.max(...blockedAt)) / 1000;
}

for (const mpi of [openMpi, mpich]) {
  const program = compileCase(mpi, 'timed_deadlock.c', sandbox.folder);
  for (const words of [[], ['sends']]) {
    const seconds = [];
    for (let round = 0; round < ROUNDS; round++)
      seconds.push(await secondsToProof(launch(mpi, 4, program, ...words)));
    const about = `${mpi.name}, ${words[0] ?? 'receives'}`;
    medianOf({ key: about, about, unit: 's', target: { atMost: 2 } }, seconds);
  }
}
