import { formatRanks } from '../../formats/ranks.ts';
import type { Advisory } from '../../model/advisory.ts';

/** In lower case, so that neither a reader nor a script takes it for a finding. */
export function advisoryLines({
  id,
  step,
  kind,
  status,
  summary,
  culprits,
  evidence,
  nextStep,
}: Advisory): string[] {
  if (status === 'withdrawn')
    return [`withdrawn: ${kind} of ${formatRanks(culprits)} (advisory ${id}) no longer holds`];
  return [
    `advisory ${id}${step === '0' ? '' : `, step ${step}`}: ${kind}`,
    `  ${summary}`,
    `  culprits: ${formatRanks(culprits)}`,
    ...evidence.map(({ text }) => `  - ${text}`),
    `  next step: ${nextStep}`,
  ];
}
