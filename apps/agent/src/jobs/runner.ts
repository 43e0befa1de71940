import type { Queue } from '@rankwatch/core';
import type { JobOrder } from './job-folder.ts';

/** One way of getting a job's own `watch` started. A handle is what finds that job again, also for the next agent. */
export interface Runner {
  folderOf(order: JobOrder): string;
  /** Resolves to the handle. `words` start the `watch`. */
  start(order: JobOrder, words: string[]): Promise<string>;
  /** Nothing where it cannot be found out just now. */
  look(handle: string): Promise<{ isOver: boolean; queue?: Queue } | undefined>;
  /** How long to leave between looks at a job that has stood as it is for this long. */
  patienceMs(unchangedMs: number): number;
  cancel(handle: string): Promise<void>;
  /** Where the `watch` wrote its own errors. */
  logOf(order: JobOrder, handle: string): string;
}

/** An agent's token is not for the jobs that it starts. */
export const jobEnvironment = (): NodeJS.ProcessEnv => ({ ...process.env, RANKWATCH_TOKEN: undefined });

export const directoryOf = ({ spec }: JobOrder): string => spec.directory ?? process.cwd();
