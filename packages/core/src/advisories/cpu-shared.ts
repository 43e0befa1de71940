/** Busy ranks or threads are bound to the same processors, while the job has others to spare. */
import { agree, subject } from '../diagnosis/phrases.ts';
import { countCpus, nameCpus } from '../formats/cpu-set.ts';
import { nameRanks, sortRanks } from '../formats/ranks.ts';
import { countOf, formatCount, formatDuration, formatPercent } from '../formats/units.ts';
import type { Advice } from '../model/advisory.ts';
import { shownIn, type Evidence } from '../model/finding.ts';
import { sumOf } from '../state/held-bytes.ts';
import { findSharedCpus, type SharedCpus } from '../time/shared-cpus.ts';
import type { StepTime } from '../time/step-time.ts';
import { greatest, type RankTime } from '../time/window.ts';
import { bindingAdvice, type Sharing } from './binding-advice.ts';

const MAX_CITED = 4;

const ranksOf = (shared: readonly SharedCpus[]): number[] =>
  sortRanks(shared.flatMap(({ ranks }) => ranks.map(({ rank }) => rank)));

function perThread(ranks: readonly RankTime[], counter: 'cpuMs' | 'runQueueMs'): string {
  const threadMs = sumOf(ranks, (rank) => rank.procMs * rank.busyThreads);
  return formatPercent(Math.min(1, sumOf(ranks, (rank) => rank[counter]) / threadMs));
}

export function cpuShared(time: StepTime): Advice[] {
  const found = findSharedCpus(time);
  if (!found) return [];
  const crowded = found.shared.filter(({ isWithOthers }) => !isWithOthers);
  // Their own binding is mended first.
  const shared = crowded.length > 0 ? crowded : found.shared;
  const ranks = shared.flatMap((each) => each.ranks);
  const hasThreads = ranks.some((rank) => rank.busyThreads > 1);
  const sharing: Sharing = crowded.length === 0 ? 'others' : hasThreads ? 'threads' : 'ranks';
  const culprits = ranksOf(shared);
  const waits = sharing === 'threads' ? 'the threads wait' : agree(culprits, 'it waits', 'they wait');
  const span = formatDuration(greatest(ranks, ({ procMs }) => procMs));
  const uncited = ranksOf(shared.slice(MAX_CITED));
  return [
    {
      kind: 'cpu-shared',
      culprits,
      hosts: [],
      summary: `${subject(time, culprits)} ${predicate(shared, sharing, culprits)} while ${spareClause(shared)}, so ${waits} for a processor ${perThread(ranks, 'runQueueMs')} of the time.`,
      evidence: shownIn('time', [
        ...shared.slice(0, MAX_CITED).map((each) => citeBinding(time, each, span)),
        ...(uncited.length > 0
          ? [{ text: `It is the same for ${nameRanks(uncited)}.`, ranks: uncited }]
          : []),
        ...shared.slice(0, 1).map(citeSpare),
      ]),
      nextStep: bindingAdvice(time.step, sharing),
    },
  ];
}

function predicate(shared: SharedCpus[], sharing: Sharing, culprits: number[]): string {
  const isAlike = shared.every(({ cpus }) => cpus === shared[0]?.cpus);
  const where = isAlike ? nameCpus(shared[0]?.cpus ?? 0n) : undefined;
  if (sharing === 'ranks') return `are bound to ${where ?? 'the same processors'}`;
  if (sharing === 'others')
    return `${agree(culprits, 'shares', 'share')} ${where ?? 'processors'} with other processes`;
  const threads = formatCount(sumOf(shared, (each) => each.threads));
  const cpus = countOf(
    sumOf(shared, (each) => countCpus(each.cpus)),
    'processor',
  );
  return `${agree(culprits, 'has', 'have')} ${threads} busy threads bound to ${shared.length === 1 ? where : cpus}`;
}

function spareClause(shared: SharedCpus[]): string {
  const isIdle = shared.every(({ idle }) => idle !== 0n);
  const [first, ...rest] = shared.map(({ idle, spare }) => (isIdle ? idle : spare));
  const state = isIdle ? 'idle' : 'unused by the step';
  if (!first || rest.some((each) => each !== first)) return `others are ${state}`;
  return `${nameCpus(first)} ${countCpus(first) === 1 ? 'is' : 'are'} ${state}`;
}

function citeBinding(time: StepTime, shared: SharedCpus, span: string): Evidence {
  const ranks = ranksOf([shared]);
  return {
    text: `${subject(time, ranks)}: ${countOf(shared.threads, 'busy thread')} may run only on ${nameCpus(shared.cpus)}. Over the last ${span} ${shared.threads === 1 ? 'it' : 'each'} got ${perThread(shared.ranks, 'cpuMs')} of a processor, and was in the run queue for ${perThread(shared.ranks, 'runQueueMs')} of the time.`,
    ranks,
  };
}

function citeSpare({ host, spare, idle, isWithOthers }: SharedCpus): Evidence {
  const state =
    idle === 0n
      ? 'which other processes keep busy'
      : idle === spare
        ? 'mostly idle'
        : `with ${nameCpus(idle)} mostly idle`;
  const load = isWithOthers
    ? ` Other processes take ${host.latest.processors?.otherLoad?.toFixed(1)} processors' worth of those that its ranks are bound to.`
    : '';
  return { text: `On ${host.name} the job may also use ${nameCpus(spare)}, ${state}.${load}`, ranks: [] };
}
