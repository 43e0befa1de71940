/** What an ended run comes to, as a trial of a sweep. */
import { formatHostlist } from '../formats/hostlist.ts';
import { isOpen } from '../model/finding.ts';
import type { Machine } from '../model/outside.ts';
import type { RunState } from '../state/run-state.ts';
import { setupsOf } from '../diagnosis/setup-differences.ts';
import { benchOf } from '../bench/state.ts';
import { launchFailureOf } from '../views/launch-failure.ts';
import { leadingStep } from '../views/steps.ts';
import { rankFindings, verdictOf } from '../views/verdict.ts';
import { measurementOf } from './measurement.ts';
import type { Context, Trial } from './results.ts';
import type { Values } from './sweep.ts';
import type { Measured } from './tables/table.ts';

export interface Outcome {
  trial: Trial;
  /** Also of a trial that did not pass, as far as it got. */
  tables: Measured[];
  context: Context | null;
}

export function outcomeOf(run: RunState, values: Values): Outcome {
  const { tables, problem, notes } = measurementOf(run);
  const finding = rankFindings(run.findings).find(isOpen);
  const isHang = finding !== undefined && !finding.isPostMortem && finding.kind !== 'rank-died';
  const isClean = run.end?.outcome === 'finished' && leadingStep(run).outcome !== 'failed';
  const sentence = (!isClean && !isHang && launchFailureOf(run)) || verdictOf(run).sentence;
  const trial: Trial = {
    run: run.meta.id,
    outcome: isHang ? 'hung' : isClean && !problem ? 'passed' : 'failed',
    sentence: [sentence, ...(isClean ? notes : [])].join(' '),
    kind: finding?.kind ?? null,
    layer: finding?.layer ?? null,
    durationMs: Math.max(0, (run.end?.endedAt ?? 0) - run.meta.startedAt),
    ...(!isHang && (isClean || tables.some(({ hasWrongData }) => hasWrongData)) && problem),
  };
  return { trial, tables, context: contextOf(run, values) };
}

function contextOf(run: RunState, values: Values): Context | null {
  const hosts = run.hosts.filter(({ machine }) => machine !== null);
  const distinct = (texts: string[]): string => [...new Set(texts)].filter(Boolean).toSorted().join('; ');
  const ofHosts = (read: (machine: Machine) => string): string =>
    distinct(hosts.flatMap(({ machine }) => (machine ? read(machine) : [])));
  if (hosts.length === 0) return null;
  const step = leadingStep(run);
  return {
    hardware: `${hosts.length} × ${ofHosts(({ hardware }) => hardware)}`,
    hosts: formatHostlist(hosts.map(({ name }) => name)),
    library:
      benchOf(run)?.spec.engine === 'core'
        ? `${step.library} ${ofHosts(({ version }) => version)}`
        : step.library,
    kernel: ofHosts(({ kernel }) => kernel),
    drivers: ofHosts(({ drivers }) => drivers),
    firmware: ofHosts(({ firmware }) => firmware),
    settings: distinct([
      ...Object.entries(values).map(([name, value]) => `${name.replace(/^env\./, '')}=${value}`),
      ...(setupsOf(step)[0]?.settings ?? []),
    ]),
  };
}
