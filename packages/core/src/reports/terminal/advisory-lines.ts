import { formatHostlist } from '../../formats/hostlist.ts';
import { formatRanks } from '../../formats/ranks.ts';
import type { Advisory } from '../../model/advisory.ts';
import { noticeLines } from './notice-lines.ts';

/** In lower case, so that neither a reader nor a script takes it for a finding. */
export function advisoryLines(advisory: Advisory, isUpdate = false, maxRows?: number): string[] {
  const { id, step, kind, status, culprits, hosts = [] } = advisory;
  const ranks = formatRanks(culprits);
  if (status === 'withdrawn')
    return [`withdrawn: ${kind}${ranks && ` of ${ranks}`} (advisory ${id}) no longer holds`];
  const title = `advisory ${id}${step === '0' ? '' : `, step ${step}`}: ${kind}${isUpdate ? ', updated' : ''}`;
  const named = [ranks && `culprits: ${ranks}`, hosts.length > 0 && `hosts: ${formatHostlist(hosts)}`]
    .filter(Boolean)
    .join('   ');
  return noticeLines({ ...advisory, title, named }, maxRows);
}
