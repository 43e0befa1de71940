import { formatRanks } from '../../formats/ranks.ts';
import type { Finding } from '../../model/finding.ts';
import { RankSet } from '../../model/rank-set.ts';
import { noticeLines } from './notice-lines.ts';

/** Of a screen. The rest is for its stacks, which come a moment later. */
export const FINDING_ROWS = 17;

/** A finding for a terminal, in the words that the dashboard shows. */
export function findingLines(finding: Finding, isUpdate = false, maxRows?: number): string[] {
  const { id, step, kind, certainty, layer } = finding;
  const [culprits, waiting] = [new RankSet(finding.culprits), new RankSet(finding.waiting)];
  if (finding.status === 'withdrawn')
    return [`withdrawn: ${kind} of ${formatRanks(culprits)} (finding ${id}) no longer holds`];
  const title = `${kind.toUpperCase()}, ${certainty}, layer ${layer} (finding ${id}${step === '0' ? '' : `, step ${step}`})${isUpdate ? ', updated' : ''}`;
  const named = `culprits: ${formatRanks(culprits)}${waiting.size > 0 ? `   waiting: ${formatRanks(waiting)}` : ''}`;
  return noticeLines({ ...finding, title, named }, maxRows);
}
