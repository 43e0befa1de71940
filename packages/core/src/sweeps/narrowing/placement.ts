/** Narrows down where, and on how many ranks, a case fails. */
import { benchmarks } from '../../bench/benchmarks.ts';
import { formatHostlist, parseHostlist } from '../../formats/hostlist.ts';
import type { Case, TrialResult, Trials } from './trials.ts';

const PAIRS_TRIED = 4;

type TestOn = (hosts: string[]) => Promise<Case>;

/** Those that were named, or else those that Slurm gave. */
function hostsOf({ smallest, failure }: Trials): string[] {
  const list = smallest['hosts'] ?? failure.context?.hosts;
  return list ? parseHostlist(list) : [];
}

/** Finds two hosts that pass together, and then tests halves of the others beside those. */
export async function narrowHosts(trials: Trials): Promise<void> {
  const { sweep, smallest } = trials;
  const hosts = hostsOf(trials);
  if (
    hosts.length < 3 ||
    (!sweep.slurm && !sweep.benchmark && !sweep.command.some((word) => word.includes('{hosts}')))
  )
    return;
  const perHost = Math.ceil(Number(smallest['np'] ?? 0) / hosts.length);
  const testOn: TestOn = (some) =>
    trials.test({ hosts: some.join(), ...(perHost > 0 && { np: String(perHost * some.length) }) });

  const tried: Case[] = [];
  for (let index = 0; index < Math.min(PAIRS_TRIED, hosts.length); index++) {
    const [first = '', second = ''] = [2 * index, 2 * index + 1].map((at) => hosts[at % hosts.length]);
    const pair = await testOn([first, second]);
    if (pair.answer === 'passes') return blameHosts(trials, testOn, [first, second], pair.result);
    tried.push(pair);
  }
  const failing = tried.find(({ answer }) => answer === 'fails');
  if (!failing) return void trials.conclude('hosts', 'It could not be run on two of the hosts alone.');
  trials.adopt(failing);
  trials.conclude('hosts', 'No host stands out: no two that were tried pass together.', {
    fails: failing.result,
  });
}

/** A host is at fault if it fails with both of two that pass together. With only one of them, it is their link. */
async function blameHosts(
  trials: Trials,
  testOn: TestOn,
  [first, second]: [string, string],
  passes: TrialResult | undefined,
): Promise<void> {
  const { hosts: culprits } = trials.found;
  const others = hostsOf(trials).filter((host) => host !== first && host !== second);
  const [pairs, untested]: [string[], string[]] = [[], []];
  let example: Case | undefined;

  async function search(suspects: string[]): Promise<void> {
    const tested = await testOn([first, ...suspects]);
    if (tested.answer === 'passes') return;
    if (suspects.length > 1) {
      await search(suspects.slice(0, suspects.length >> 1));
      return search(suspects.slice(suspects.length >> 1));
    }
    if (tested.answer === 'unknown') return void untested.push(...suspects);
    example ??= tested;
    const { answer } = await testOn([second, ...suspects]);
    if (answer === 'fails') culprits.push(...suspects);
    else
      pairs.push(
        `${suspects.join()} fails with ${first}, ${answer === 'passes' ? 'but passes' : 'and could not be tried'} with ${second}.`,
      );
  }

  let isWhole = false;
  try {
    await search(others);
    isWhole = true;
  } finally {
    if (example) trials.adopt(example);
    const verb = culprits.length === 1 ? 'is at fault: it fails' : 'are at fault: each fails';
    const sentences = [
      culprits.length > 0 &&
        `${formatHostlist(culprits)} ${verb} with ${first} and with ${second}, which pass together.`,
      ...pairs,
      untested.length > 0 && `${formatHostlist(untested)} could not be tried apart from the others.`,
    ].filter(Boolean);
    if (isWhole || sentences.length > 0)
      trials.conclude('hosts', sentences.join(' ') || 'No host stands out: each passes in a smaller group.', {
        fails: trials.failure,
        passes,
      });
  }
}

/** By halving, so it finds a count that fails just above one that passes. */
export async function narrowRanks(trials: Trials): Promise<void> {
  const { sweep, found } = trials;
  const hosts = trials.smallest['hosts'] === undefined ? [] : hostsOf(trials);
  const start = Number(trials.smallest['np'] ?? (sweep.benchmark ? hosts.length : 0));
  const step = sweep.benchmark && benchmarks[sweep.benchmark].ranks === 'even' ? 2 : 1;
  if (start <= 2) return;
  let [below, fails] = [2 - step, start];
  let lastBelow: Case | undefined;
  try {
    for (let np = 2; fails - below > step; np = step * Math.floor((below + fails) / 2 / step)) {
      const tested = await trials.shrink({
        np: String(np),
        ...(hosts.length > 0 && { hosts: hosts.slice(0, np).join() }),
      });
      if (tested.answer === 'fails') fails = np;
      else [below, lastBelow] = [np, tested];
    }
  } finally {
    const passes = lastBelow?.answer === 'passes' ? lastBelow.result : undefined;
    const smaller = passes
      ? `, and passes on ${below}`
      : lastBelow
        ? `, and could not be run on ${below}`
        : '';
    found.ranks = fails;
    trials.conclude('ranks', `It fails on ${fails === 2 ? 'as few as 2' : fails} ranks${smaller}.`, {
      fails: trials.failure,
      passes,
    });
  }
}
