/** Whether slow ranks have more work, get less processor, or spend their time off it. */
import { groupBy } from '../collections/memo.ts';
import { agree } from '../diagnosis/phrases.ts';
import { nameCpus, parseCpuSet } from '../formats/cpu-set.ts';
import { formatCount, formatPercent } from '../formats/units.ts';
import { shownIn, type Evidence } from '../model/finding.ts';
import type { HostProcessors } from '../model/time-reading.ts';
import { sumOf } from '../state/held-bytes.ts';
import type { StepState } from '../state/run-state.ts';
import { percentile } from '../statistics/summary.ts';
import { processorUse, type ProcessorUse } from '../time/processor-use.ts';
import { hasOtherSteps } from '../time/shared-cpus.ts';
import type { Stragglers } from '../time/stragglers.ts';
import { processorShare, type HostWindow, type RankTime } from '../time/window.ts';

/** Of the slow ranks' extra time, which a cause must account for. */
const MOST = 0.5;
/** Of all time: how far sampling and the kernel's counters may disagree. */
const TOLERANCE = 0.1;
/** Of the others' processor time. */
const MORE_WORK = 1.1;
/** Fewer cannot fill a rank's time, even from a slow disk. */
const PAGING_FAULTS_PER_SECOND = 20;
/** In processors. */
const LEAST_OTHER_LOAD = 0.25;
const MAX_HOSTS_CITED = 3;

export interface SlowCause {
  /** Follows "takes 3.0 times as long as the rest between MPI calls", with its own leading space. Empty where it is not known. */
  clause: string;
  evidence: Evidence[];
  nextStep: string;
  /** Those at fault, by evidence of their own. */
  hosts: string[];
}

interface Comparison extends Stragglers {
  step: StepState;
  own: ProcessorUse;
  rest: ProcessorUse;
  /** The slow ranks' hosts. */
  hosts: HostWindow[];
  byHost: Map<HostWindow, RankTime[]>;
  /** Whether that share of all time is most of what they take beyond the rest. */
  explains: (share: number) => boolean;
  /** The words for one slow rank, or for several. */
  say: (one: string, several: string) => string;
}

interface Cause {
  clause: string;
  facts?: string[];
  nextStep: string;
  hosts?: HostWindow[];
}

/** The first that holds is told. Those that the kernel names outright come before those that are inferred. */
const causes = [throttled, stolen, queued, offProcessor, slowerClock, moreWork];

const UNKNOWN: Cause = {
  clause: '',
  nextStep: 'Compare how much work those ranks have with the rest, and what else runs on their processors.',
};

export function slowCause(step: StepState, found: Stragglers): SlowCause {
  const [own, rest] = [found.slow, found.others].map(processorUse);
  const ranks = found.slow.map(({ rank }) => rank);
  const tell = ({ clause, facts = [], nextStep, hosts = [] }: Cause, first: string): SlowCause => ({
    clause,
    evidence: shownIn(
      'time',
      [first, ...facts].map((text, index) => ({ text, ranks: index === 0 ? ranks : [] })),
    ),
    nextStep,
    hosts: hosts.map(({ name }) => name),
  });
  if (!own || !rest) return tell(UNKNOWN, "The ranks' processor time is not known.");
  const byHost = groupBy(found.slow, ({ host }) => host);
  const comparison: Comparison = {
    ...found,
    step,
    own,
    rest,
    hosts: [...byHost.keys()],
    byHost,
    explains: (share) => share > 0 && share >= MOST * (own.useful - rest.useful),
    say: (one, several) => agree(ranks, one, several),
  };
  return tell(
    causes.map((cause) => cause(comparison)).find(Boolean) ?? UNKNOWN,
    `Processor time: ${against(own.cpu, rest.cpu)}. In the run queue: ${against(own.runQueue, rest.runQueue)}.`,
  );
}

const against = (own: number, rest: number): string =>
  `${formatPercent(own)} against ${formatPercent(rest)} for the rest`;

const slowOn = ({ byHost }: Comparison, host: HostWindow): RankTime[] => byHost.get(host) ?? [];

/** One line for each of the first hosts that has something to tell. */
function citeHosts(
  hosts: HostWindow[],
  tell: (processors: HostProcessors, name: string) => string | false,
): string[] {
  return hosts
    .flatMap(({ latest: { processors }, name }) => (processors && tell(processors, name)) || [])
    .slice(0, MAX_HOSTS_CITED);
}

function throttled({ own, rest, explains, say }: Comparison): Cause | undefined {
  if (!explains(own.useful * (own.throttled - rest.throttled))) return undefined;
  return {
    clause: ` because ${say('it gets', 'they get')} less processor under a CPU quota`,
    facts: [`Throttled by a cgroup: ${against(own.throttled, rest.throttled)}.`],
    nextStep:
      "Raise or remove the CPU quota of those ranks' cgroup: `cpu.max` or `cpu.cfs_quota_us`, systemd's `CPUQuota=`, or a container's CPU limit.",
  };
}

function stolen(comparison: Comparison): Cause | undefined {
  const { own, rest, hosts, explains, say } = comparison;
  const isStolen = (share: number): boolean => explains(own.useful * (share - rest.stolen));
  if (!isStolen(own.stolen)) return undefined;
  return {
    clause: ` because ${say('it gets', 'they get')} less processor from the hypervisor`,
    facts: [`Steal time: ${against(own.stolen, rest.stolen)}.`],
    nextStep:
      'The virtual machine shares its processors, or has used up its CPU credits. Move it, or give it dedicated cores.',
    hosts: hosts.filter((host) => isStolen(processorShare(slowOn(comparison, host), 'stolenMs') ?? 0)),
  };
}

/** What they would save if they got a processor as readily as the rest. On a crowded host that is nothing. */
function queued(comparison: Comparison): Cause | undefined {
  const { step, own, rest, hosts, explains, say } = comparison;
  const awake = Math.max(0, own.useful - own.asleep);
  if (!explains(awake * (1 - (1 - own.queued) / (1 - rest.queued)))) return undefined;
  const loaded = hosts.filter((host) => {
    const waiting = sumOf(slowOn(comparison, host), ({ runQueueMs, procMs }) => runQueueMs / (procMs || 1));
    return (host.latest.processors?.otherLoad ?? 0) >= Math.max(LEAST_OTHER_LOAD, MOST * waiting);
  });
  const facts = citeHosts(
    loaded,
    ({ otherLoad, idle }, name) =>
      `On ${name}, other processes take ${otherLoad?.toFixed(1)} processors' worth of those that the step's ranks may run on${parseCpuSet(idle) ? `, with ${nameCpus(parseCpuSet(idle))} mostly idle` : ''}.`,
  );
  return {
    clause: ` because ${say('it gets', 'they get')} less processor, waiting in the run queue`,
    facts,
    nextStep:
      loaded.length > 0
        ? "Find what else runs on those ranks' processors, with `ps -eLo psr,pcpu,user,pid,comm --sort=-pcpu` on their host, and move or end it."
        : "Compare those ranks' binding, niceness and number of threads with the rest, and how many ranks their host has for its processors.",
    // The other processes may be the run's own.
    hosts: hasOtherSteps(step) ? [] : loaded,
  };
}

/** Most libraries spin while they wait, and then all sleep is the program's. Otherwise only the part that cannot be in MPI is. */
function asleepOutsideMpi({ own, rest }: Comparison): [own: number, rest: number] {
  const sleepsInMpi = [own, rest].some(({ asleep, useful }) => asleep > useful + TOLERANCE);
  const least = sleepsInMpi ? Math.max(0, own.asleep - (1 - own.useful)) : Math.min(own.asleep, own.useful);
  return [least, Math.min(rest.asleep, rest.useful)];
}

function offProcessor(comparison: Comparison): Cause | undefined {
  const { own, rest, hosts, explains, say } = comparison;
  const [asleep, restAsleep] = asleepOutsideMpi(comparison);
  if (!explains(asleep - restAsleep)) return undefined;
  const off = `Neither running nor ready to run: ${against(own.asleep, rest.asleep)}.`;
  const isInIo = own.io >= MOST * own.asleep;
  if (isInIo && own.faultsPerSecond >= Math.max(PAGING_FAULTS_PER_SECOND, 2 * rest.faultsPerSecond))
    return {
      clause: ` because ${say('it waits', 'they wait')} for pages from disk`,
      facts: [
        off,
        `Major page faults a second: ${formatCount(own.faultsPerSecond)} against ${formatCount(rest.faultsPerSecond)} for the rest.`,
        ...citeHosts(
          hosts,
          ({ swapInsPerSecond: pages }, name) =>
            !!pages && `${name} reads ${formatCount(pages)} pages a second from swap.`,
        ),
      ],
      nextStep:
        "Compare those ranks' memory with their host's and their cgroup's limit, and look for files that they map.",
    };
  if (isInIo)
    return {
      clause: ` because ${say('it waits', 'they wait')} for I/O`,
      facts: [off, `In uninterruptible sleep at ${formatPercent(Math.min(1, own.io))} of the agent's looks.`],
      nextStep:
        'Look at the files that those ranks read or write, and at their file system. A stack of one shows where.',
    };
  return {
    clause: ', mostly asleep or blocked rather than computing',
    facts: [off],
    nextStep:
      'Take a stack of one of those ranks to see what it waits for outside MPI, such as a timer, a lock, a file or a GPU.',
  };
}

function slowerClock(comparison: Comparison): Cause | undefined {
  const { own, others, hosts, explains, say } = comparison;
  const clockOf = ({ latest }: HostWindow): number => latest.processors?.clockMHz ?? NaN;
  const otherHosts = [...new Set(others.map(({ host }) => host))];
  const usual = percentile(otherHosts.map(clockOf).filter(Boolean), 50);
  // A clock slows all of a host's ranks.
  const slower = hosts.filter(
    (host) =>
      2 * slowOn(comparison, host).length > host.size &&
      explains((own.useful - own.asleep) * (1 - clockOf(host) / usual)),
  );
  if (2 * slower.length <= hosts.length) return undefined;
  return {
    clause: ` because ${say('it gets', 'they get')} less processor, at a lower clock`,
    facts: citeHosts(
      slower,
      ({ clockMHz, thermalThrottles }, name) =>
        `${name} runs at ${formatCount(clockMHz ?? 0)} MHz against ${formatCount(usual)} MHz for the rest${thermalThrottles ? ', and is being throttled for heat' : ''}.`,
    ),
    nextStep:
      "Check that host's cooling, power cap and frequency governor, and whether its processors are of the same model as the rest.",
    hosts: slower,
  };
}

/** The least processor time that they can have had outside MPI, against the most that the rest can. */
function moreWork({ own, rest, others, window, hosts, explains }: Comparison): Cause | undefined {
  const least = (own.cpu * Math.max(0, own.useful - own.asleep)) / (1 - own.asleep || 1);
  // A rank that yields while it waits in MPI gives a rival all of the processor. While it computes, it still loses half.
  const most = Math.min(rest.cpu, rest.useful * rest.threads * (1 - rest.queued / 2));
  if (least < MORE_WORK * most || !explains((least - most) / (own.threads * (1 - own.queued))))
    return undefined;
  const withOthers = new Set(others.map(({ host }) => host));
  const hasOwnHosts = window.hosts.length > 1 && hosts.every((host) => !withOthers.has(host));
  // A host with slower processors or memory looks the same.
  if (hasOwnHosts)
    return {
      clause: ', with more work or a slower host',
      facts: citeHosts(
        hosts,
        ({ thermalThrottles }, name) => !!thermalThrottles && `${name} is being throttled for heat.`,
      ),
      nextStep:
        'Run with the ranks on other hosts. If the same ranks are slow, divide the work more evenly. If the same host is, check its processors and memory.',
    };
  return {
    clause: ', with more work rather than less processor',
    nextStep:
      'Divide the work more evenly among the ranks. A profile of one of those ranks, against one of the rest, shows what it does more of.',
  };
}
