/** A finding's stacks, in what its own lines have left of the screen. */
import { groupBy } from '../../collections/memo.ts';
import { formatRanks } from '../../formats/ranks.ts';
import type { Finding } from '../../model/finding.ts';
import type { Stack } from '../../model/outside.ts';
import { RankSet } from '../../model/rank-set.ts';
import type { CodeRule } from '../../model/run.ts';
import { frameLabel, programThreads } from '../../stacks/frames.ts';
import { pathToPlace } from '../../stacks/place.ts';
import { mergeStacks, stackLines } from '../../stacks/tree.ts';
import { countRows, fitLine, whereTheRestIs } from './screen.ts';

const INNERMOST_FRAMES = 3;
const ROWS_OF_A_LINE = 2;

/** The whole tree if it fits. Otherwise the innermost frames of the program's own code, the culprits' first. */
export function findingStackLines(
  finding: Finding,
  stacks: readonly Stack[],
  rule: CodeRule | undefined,
  maxRows: number,
): string[] {
  const title = `stacks, with the ranks in each (finding ${finding.id}):`;
  const merged = mergeStacks(stacks);
  const whole = [title, ...stackLines(merged).map((line) => `  ${line}`)];
  if (countRows(whole) <= maxRows) return whole;

  const culprits = new RankSet(finding.culprits);
  const culpritsFirst = stacks.toSorted(
    (a, b) => Number(culprits.has(b.rank)) - Number(culprits.has(a.rank)),
  );
  const lines = [title];
  for (const text of [...placeLines(culpritsFirst, rule), ...stackLines({ ...merged, rows: [] })]) {
    const line = fitLine(`  ${text}`, ROWS_OF_A_LINE);
    if (countRows([...lines, line]) >= maxRows) break;
    lines.push(line);
  }
  return [...lines, whereTheRestIs('whole stacks')];
}

function placeLines(stacks: readonly Stack[], rule: CodeRule | undefined): string[] {
  const places = stacks.flatMap((stack) =>
    programThreads(stack).flatMap((thread) => {
      const labels = pathToPlace(stack, rule, thread).slice(-INNERMOST_FRAMES).map(frameLabel);
      return labels.length > 0 ? { rank: stack.rank, text: labels.toReversed().join(', from ') } : [];
    }),
  );
  return [...groupBy(places, ({ text }) => text)].map(
    ([text, alike]) => `[${formatRanks(alike.map(({ rank }) => rank))}] in ${text}`,
  );
}
