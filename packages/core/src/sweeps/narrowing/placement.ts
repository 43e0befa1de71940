/** Narrows down where, and on how many ranks, a case fails. */
import { benchmarks } from '../../bench/benchmarks.ts';
import { formatHostlist, parseHostlist } from '../../formats/hostlist.ts';
import type { Values } from '../sweep.ts';
import type { Trials } from './trials.ts';

const PAIRS_TRIED = 4;

/** Those that were named, or else those that Slurm gave. */
export function hostsOf({ smallest, failure }: Trials): string[] {
  const list = smallest['hosts'] ?? failure.context?.hosts;
  return list ? parseHostlist(list) : [];
}

/** Finds two hosts that pass together, and then tests halves of the others beside one of those. */
export async function narrowHosts(trials: Trials): Promise<void> {
  const { sweep, smallest, found } = trials;
  const hosts = hostsOf(trials);
  if (
    hosts.length < 3 ||
    (!sweep.slurm && !sweep.benchmark && !sweep.command.some((word) => word.includes('{hosts}')))
  )
    return;
  const perHost = Math.ceil(Number(smallest['np'] ?? 0) / hosts.length);
  const on = (some: string[]): Values => ({
    hosts: some.join(),
    ...(perHost > 0 && { np: String(perHost * some.length) }),
  });
  const outcomeOn = async (some: string[]): Promise<string> =>
    trials.canRun(on(some)) ? (await trials.test(on(some))).trial.outcome : 'refused';

  const pairs = Array.from({ length: Math.min(PAIRS_TRIED, hosts.length) }, (_, index) =>
    [2 * index, 2 * index + 1].map((at) => hosts[at % hosts.length] ?? ''),
  );
  let sound: string[] | undefined;
  for (const pair of pairs) if (!sound && (await outcomeOn(pair)) === 'passed') sound = pair;
  const [witness] = sound ?? [];
  if (witness === undefined) {
    await trials.shrink(on(hosts.slice(0, 2)));
    return trials.conclude('hosts', 'No host stands out: no two that were tried pass together.');
  }

  async function search(suspects: string[]): Promise<void> {
    if (suspects.length === 0 || !/hung|failed/.test(await outcomeOn([witness ?? '', ...suspects]))) return;
    if (suspects.length === 1) return void found.hosts.push(...suspects);
    await search(suspects.slice(0, suspects.length >> 1));
    await search(suspects.slice(suspects.length >> 1));
  }
  await search(hosts.filter((host) => !sound?.includes(host)));
  const [culprit] = found.hosts;
  if (culprit === undefined)
    return trials.conclude('hosts', 'No host stands out: each passes in a smaller group.');
  trials.smallest = { ...smallest, ...on([witness, culprit]) };
  const verb = found.hosts.length === 1 ? 'is at fault: it fails' : 'are at fault: each fails';
  trials.conclude(
    'hosts',
    `${formatHostlist(found.hosts)} ${verb} with ${witness}, which passes with others.`,
  );
}

/** By halving, so it finds a count that fails just above one that passes. */
export async function narrowRanks(trials: Trials): Promise<void> {
  const { sweep, found } = trials;
  const hosts = trials.smallest['hosts'] === undefined ? [] : hostsOf(trials);
  const start = Number(trials.smallest['np'] ?? (sweep.benchmark ? hosts.length : 0));
  const step = sweep.benchmark && benchmarks[sweep.benchmark].ranks === 'even' ? 2 : 1;
  if (start <= 2) return;
  let [passes, fails] = [2 - step, start];
  try {
    for (let np = 2; fails - passes > step; np = step * Math.floor((passes + fails) / 2 / step)) {
      const hasFailed = await trials.shrink({
        np: String(np),
        ...(hosts.length > 0 && { hosts: hosts.slice(0, np).join() }),
      });
      if (hasFailed === undefined) break;
      if (hasFailed) fails = np;
      else passes = np;
    }
  } finally {
    found.ranks = fails;
    trials.conclude(
      'ranks',
      passes >= 2
        ? `It fails on ${fails} ranks, and passes on ${passes}.`
        : `It fails on as few as ${fails} ranks.`,
    );
  }
}
