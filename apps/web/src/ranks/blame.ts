import type { Finding } from '@rankwatch/core';

/** The ranks that open findings name. A culprit of one finding is not also counted as waiting in another. */
export interface Blame {
  culprits: ReadonlySet<number>;
  waiting: ReadonlySet<number>;
}

export function blameOf(findings: readonly Finding[]): Blame {
  const open = findings.filter(({ status }) => status === 'open');
  const culprits = new Set(open.flatMap((finding) => finding.culprits));
  const waiting = new Set(open.flatMap((finding) => finding.waiting).filter((rank) => !culprits.has(rank)));
  return { culprits, waiting };
}
