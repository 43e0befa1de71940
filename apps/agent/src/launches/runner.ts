import type { Queue } from '@rankwatch/core';
import type { LaunchOrder } from './launch-folder.ts';

/** One way of getting a `watch` started. A handle is what finds it again, also for the next agent. */
export interface Runner {
  folderOf(order: LaunchOrder): string;
  /** Resolves to the handle. `words` start the `watch`. */
  start(order: LaunchOrder, words: string[]): Promise<string>;
  /** Nothing where it cannot be found out just now. */
  look(handle: string): Promise<{ isOver: boolean; queue?: Queue } | undefined>;
  /** How long to leave between looks at one that has stood as it is for this long. */
  lookEveryMs(unchangedMs: number): number;
  cancel(handle: string): Promise<void>;
  /** Where the `watch` wrote its own errors. */
  errorFileOf(order: LaunchOrder, handle: string): string;
}

export const directoryOf = ({ spec }: LaunchOrder): string => spec.directory ?? process.cwd();
