import { isOfTime, isOpen, type RunPageView } from '@rankwatch/core';
import { viewNames, type ViewName } from './view-names.ts';

export function viewsOf({ benchmark, isTimed, worldSize, hasOutput, step }: RunPageView): ViewName[] {
  return viewNames.filter((name) => {
    if (name === 'results') return benchmark !== null;
    // A step that has been reduced to its totals still has these.
    if (name === 'time') return isTimed && step !== null;
    return name === 'output' ? hasOutput || benchmark === null : worldSize > 0;
  });
}

/** Those that the step's evidence points to, the root cause's first. */
export function citedViews({ findings }: RunPageView): ViewName[] {
  const evidence = findings.find(isOpen)?.evidence ?? [];
  return evidence.flatMap(({ view }) => view ?? []);
}

/** The step has no finding, and its leading advisory is on time. */
export function losesTime({ findings, advisories }: RunPageView): boolean {
  const advisory = advisories.find(isOpen);
  return !findings.some(isOpen) && advisory !== undefined && isOfTime(advisory);
}

/** Where the reader has chosen none, the one that best shows what the verdict says. */
export function fittingView(run: RunPageView): ViewName {
  const offered = viewsOf(run);
  const wanted: ViewName[] = [
    ...citedViews(run),
    ...(run.findings.some(isOpen) ? ['waits' as const] : []),
    ...(losesTime(run) ? ['time' as const] : []),
    'results',
    'calls',
  ];
  return wanted.find((name) => offered.includes(name)) ?? 'output';
}
