import { withoutBanners } from '../formats/launcher-banners.ts';
import { outputLabelsOf } from '../formats/output-labels.ts';
import { outputLines } from '../formats/output-lines.ts';
import { truncate } from '../formats/text.ts';
import type { Evidence } from '../model/finding.ts';
import type { RunState } from '../state/run-state.ts';

const LAST_LINES = 6;
const LINE_LENGTH = 300;

/**
 * The last lines of the first of these ranks that has labelled ones, or else of the job, whoever wrote them. Where no rank
 * has died, what a launcher prints is no banner, and may be the only word on the cause.
 */
export function citeOutput(
  { output, meta, steps }: RunState,
  ranks: readonly number[],
  hasDeaths: boolean,
): Evidence[] {
  if (!output) return [];
  const all = outputLines(output, outputLabelsOf(meta.command, steps));
  const lines = (hasDeaths ? withoutBanners(all) : all).filter(({ text }) => /[\p{L}\p{N}]/u.test(text));
  const writers = new Set(lines.map(({ rank }) => rank));
  const writer = ranks.find((rank) => writers.has(rank));
  const quoted = lines
    .filter(({ rank }) => writer === undefined || rank === writer)
    .slice(-LAST_LINES)
    .map(({ rank, text }) =>
      rank === null || rank === writer ? text.trim() : `rank ${rank}: ${text.trim()}`,
    )
    .map((text) => truncate(text, LINE_LENGTH));
  if (quoted.length === 0) return [];
  return [
    {
      text: `${writer === undefined ? 'The job' : `Rank ${writer}`}'s last output: ${quoted.join(' | ')}`,
      ranks: writer === undefined ? [] : [writer],
      view: 'output',
      quotesOutput: true,
    },
  ];
}
