import { outputOf } from './tools.ts';

/** An agent's token is not for what it starts. */
export const withoutToken = (): NodeJS.ProcessEnv => ({ ...process.env, RANKWATCH_TOKEN: undefined });

/** A user's own defaults for squeue and scancel could hide the job, and two of sbatch's would repeat it or wait for its end. */
export function runSlurm(program: string, words: string[], timeoutMs = 60_000): Promise<string> {
  const settings = Object.entries(withoutToken()).filter(
    ([name]) => !/^(SQUEUE_|SCANCEL_|SBATCH_(ARRAY_INX|WAIT)$)/.test(name),
  );
  return outputOf(program, words, {
    timeoutMs,
    remedy: 'this host has no Slurm',
    env: Object.fromEntries(settings),
  });
}

/** The fields of `format`, split at `|`, for each row of the job. None once the controller has forgotten it. */
export async function queryJob(
  id: string,
  format: string,
  more: string[] = [],
  timeoutMs?: number,
): Promise<string[][]> {
  const words = ['--noheader', '--states=all', `--jobs=${id}`, `--format=${format}`, ...more];
  const text = await runSlurm('squeue', words, timeoutMs).catch((error: unknown) => {
    // squeue exits with 1 for every failure, and tells this one only in words.
    if (String(error).includes('Invalid job id')) return '';
    throw error;
  });
  return text
    .split('\n')
    .filter((line) => line.includes('|'))
    .map((line) => line.trim().split('|'));
}
