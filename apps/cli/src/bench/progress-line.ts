import { writeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { formatBytes, formatDuration, type BenchResult } from '@rankwatch/core';
import { showsProgress } from '../output/say.ts';

const ERASE_LINE = '\r\u001b[K';

/** On a terminal, one line of stderr that is rewritten in place. Elsewhere the rows themselves show the progress. */
export function showProgress(result: BenchResult | null, elapsedMs = 0): void {
  if (!isatty(2) || !showsProgress()) return;
  writeSync(
    2,
    ERASE_LINE +
      (result ? `${describe(result)}, ${formatDuration(Math.floor(elapsedMs / 1000) * 1000)}` : ''),
  );
}

function describe({ benchmark, progress: { done, total }, spec }: BenchResult): string {
  if (benchmark === 'pairs') return `${done} of ${total} pairs`;
  const size = spec.sizes[done];
  return total > 1 && size !== undefined ? `size ${done + 1} of ${total}: ${formatBytes(size)}` : 'measuring';
}
