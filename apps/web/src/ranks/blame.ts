import { isOfTime, isOpen, RankSet, type RunPageView } from '@rankwatch/core';

/** The ranks that open findings name. A culprit of one finding is not also counted as waiting in another. */
export interface Blame {
  culprits: RankSet;
  waiting: RankSet;
  /** By open advisories on time. */
  named: RankSet;
}

export function blameOf({ findings, advisories }: Pick<RunPageView, 'findings' | 'advisories'>): Blame {
  const open = findings.filter(isOpen);
  const culprits = open.flatMap((finding) => finding.culprits);
  return {
    culprits: new RankSet(culprits),
    waiting: new RankSet(
      open.flatMap((finding) => finding.waiting),
      culprits,
    ),
    named: new RankSet(advisories.flatMap((each) => (isOpen(each) && isOfTime(each) ? each.culprits : []))),
  };
}
