import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { testJobProgram } from '@rankwatch/agent';
import { messageOf, RankwatchError } from '@rankwatch/core';
import { nativeFolder } from '../runtime/installation.ts';

const WAIT_FOR_NODES_S = 60;

export interface TestJob {
  id: string;
  partition: string;
  /** Its nodes, and whether the task there has been through the prolog. */
  tasks: { host: string; hasProbe: boolean }[];
  /** Slurm also ends it by itself, after two minutes. */
  end(): Promise<void>;
}

export interface TestJobPlace {
  partition?: string | undefined;
  nodelist?: string | undefined;
}

/** Resolves once every task runs. Nothing of this shell's reaches them, so what they have is the prolog's. */
export async function startTestJob({ partition, nodelist }: TestJobPlace): Promise<TestJob> {
  const words = [
    '--job-name=rankwatch-doctor',
    '--time=2',
    `--immediate=${WAIT_FOR_NODES_S}`,
    '--ntasks-per-node=1',
  ];
  words.push('--export=NONE', '--mpi=none', '--quiet', nodelist ? `--nodelist=${nodelist}` : '--nodes=1');
  if (partition) words.push(`--partition=${partition}`);
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(RANKWATCH(_|$)|LD_PRELOAD$)/.test(name),
  );
  const srun = spawn('srun', [...words, testJobProgram(nativeFolder)], {
    env: Object.fromEntries(inherited),
  });
  const [errors, closed] = [text(srun.stderr), once(srun, 'close').then(() => '', messageOf)];
  srun.stdin.on('error', () => {});

  let output = '';
  const started = new Promise<string[][]>((resolve) =>
    srun.stdout.on('data', (more: Buffer) => {
      const lines = (output += more.toString())
        .split('\n')
        .slice(0, -1)
        .map((line) => line.split(' '));
      const tasks = lines.filter((line) => line.length === 5 && /^(yes|no)$/.test(line[4] ?? ''));
      if (tasks.length >= (Number(tasks[0]?.[2]) || 1)) resolve(tasks);
    }),
  );
  const tasks = await Promise.race([started, closed]);
  if (typeof tasks === 'string')
    throw new RankwatchError('unavailable', tasks || (await errors).trim() || 'srun ended');
  return {
    id: tasks[0]?.[0] ?? '',
    partition: tasks[0]?.[1] ?? '',
    tasks: tasks.map(([, , , host = '', hasProbe]) => ({ host, hasProbe: hasProbe === 'yes' })),
    async end() {
      srun.stdin.end();
      await closed;
    },
  };
}
