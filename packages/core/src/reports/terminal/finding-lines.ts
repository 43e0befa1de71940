import { formatRanks } from '../../formats/ranks.ts';
import type { Finding } from '../../model/finding.ts';
import { RankSet } from '../../model/rank-set.ts';

/** A finding for a terminal, in the words that the dashboard shows. */
export function findingLines(finding: Finding, isUpdate = false): string[] {
  const { kind, certainty, layer, summary, evidence, nextStep } = finding;
  const [culprits, waiting] = [new RankSet(finding.culprits), new RankSet(finding.waiting)];
  if (finding.status === 'withdrawn') {
    return [`withdrawn: ${kind} of ${formatRanks(culprits)} (finding ${finding.id}) no longer holds`];
  }
  return [
    `${kind.toUpperCase()}, ${certainty}, layer ${layer} (finding ${finding.id}${finding.step === '0' ? '' : `, step ${finding.step}`})${isUpdate ? ', updated' : ''}`,
    `  ${summary}`,
    `  culprits: ${formatRanks(culprits)}${waiting.size > 0 ? `   waiting: ${formatRanks(waiting)}` : ''}`,
    ...evidence.map(({ text }) => `  - ${text}`),
    `  next step: ${nextStep}`,
  ];
}
