import { groupBy } from '../../collections/memo.ts';
import { describeMount, NETWORK_FILE_SYSTEM } from '../../formats/outside.ts';
import { nameRanks } from '../../formats/ranks.ts';
import type { Blocked } from '../../model/outside.ts';
import { frameLabel } from '../../stacks/frames.ts';
import { placeOf } from '../../stacks/place.ts';
import { currentStack, hostOf } from '../../state/step-state.ts';
import type { Observation } from '../observation.ts';
import { citeStacks, citeSystemCalls, createRankFinder } from '../outside-evidence.ts';
import { agree, citeWaits, stallLimit, subject, waitersClause } from '../phrases.ts';
import type { Rule } from './rule.ts';

interface BlockedRank extends Blocked {
  rank: number;
}

export const jobBlocked: Rule = (cause, observation) => {
  if (cause.type !== 'blocked') return undefined;
  const { ranks: culprits, waits } = cause;
  const all = culprits.flatMap((rank): BlockedRank[] => {
    const blocked = observation.tables(rank)?.detail.blocked;
    return blocked ? [{ ...blocked, rank }] : [];
  });
  const alike = leadingGroup(observation, all);
  const [first] = alike;
  if (!first) return undefined;
  const which = alike.length < all.length ? `, ${nameRanks(alike.map(({ rank }) => rank))}` : '';
  const blocked = `${agree(culprits, 'has', 'have')} been blocked outside MPI for over ${stallLimit(observation)}`;
  const waiters = waits.length > 0 ? `, ${waitersClause(observation, waits)}` : '';
  return {
    kind: 'job-blocked',
    layer: all.some(isOnNetwork) ? 'unknown' : 'application',
    culprits,
    summary: `${subject(observation, culprits)} ${blocked}${which} ${describeGroup(observation, alike, first)}${waiters}.`,
    evidence: [
      ...citeSystemCalls(observation, culprits),
      {
        text: 'No thread or child process of these ranks has worked or moved bytes in that time.',
        ranks: culprits,
      },
      ...citeStacks(observation, culprits),
      ...citeWaits(observation, waits),
    ],
    nextStep: adviceFor(observation, first),
  };
};

const isOnNetwork = ({ mount }: Blocked): boolean => NETWORK_FILE_SYSTEM.test(mount?.type ?? '');

/** The most ranks in one call on one mount. Those behind a lock that a blocked rank holds are only its victims. */
function leadingGroup(observation: Observation, all: BlockedRank[]): BlockedRank[] {
  const ranks = new Set(all.map(({ rank }) => rank));
  const findRank = createRankFinder(observation);
  const roots = all.filter(
    ({ rank, call }) => call?.holder?.kind !== 'process' || !ranks.has(findRank(rank, call.holder.id) ?? -1),
  );
  const groups = groupBy(
    roots.length > 0 ? roots : all,
    ({ call, mount }) => `${call?.name} ${mount?.point}`,
  );
  return [...groups.values()].reduce((most, group) => (group.length > most.length ? group : most), []);
}

/** `in open() on /scratch/restart.dat, from main (app.c:9)`. */
function describeGroup(observation: Observation, alike: BlockedRank[], first: BlockedRank): string {
  const { rank, call, child } = first;
  const files = new Set(alike.map((each) => each.call?.file)).size;
  const stream = /^(pipe|socket):/.exec(call?.file ?? '')?.[1];
  const name = stream ? `a ${stream}` : `${call?.file}${files > 1 ? ` and ${files - 1} more` : ''}`;
  const file = call?.file ? ` on ${name}` : '';
  const what =
    call?.name === 'futex' ? 'on a lock' : call ? `in ${call.name}()${file}` : 'in uninterruptible I/O';
  const holder =
    call?.holder?.kind === 'process'
      ? `, whose lock ${holderName(observation, rank, call.holder)} holds`
      : '';
  return `${child ? `behind a child process (${child.program}) ` : ''}${what}${holder}${commonPlace(observation, alike)}`;
}

function holderName(
  observation: Observation,
  waiter: number,
  { id, program }: { id: number; program: string },
): string {
  const rank = createRankFinder(observation)(waiter, id);
  return rank === undefined ? `pid ${id} (${program})` : `rank ${rank}`;
}

/** Only some ranks have a stack. Where those differ, the evidence lists them. */
function commonPlace({ step }: Observation, alike: BlockedRank[]): string {
  const seen = alike.flatMap(({ rank, tid, child }) => {
    const stack = currentStack(step, rank);
    const place = stack && placeOf(stack, step.run.meta.codeRule, child ? undefined : tid);
    return place ? { rank, label: frameLabel(place.frame) } : [];
  });
  const places = new Set(seen.map(({ label }) => label));
  const where = seen.length < alike.length ? ` as seen on ${nameRanks(seen.map(({ rank }) => rank))}` : '';
  return places.size === 1 ? `, from ${[...places].join()}${where}` : '';
}

function adviceFor(observation: Observation, blocked: BlockedRank): string {
  const { rank, call, mount, child } = blocked;
  const host = hostOf(observation.step, rank)?.name;
  const otherwise = 'If waits this long are normal, raise --stall-after.';
  if (call?.holder?.kind === 'process')
    return `See why ${holderName(observation, rank, call.holder)} on ${host} keeps the lock. ${otherwise}`;
  if (call?.file && (call.name === 'flock' || call.name === 'fcntl'))
    return `The lock's holder is not known on ${host}. Look for it with \`lslocks\` on each host that uses ${call.file}. ${otherwise}`;
  if (mount && isOnNetwork(blocked))
    return `Check from ${host} that ${describeMount(mount)} still answers, and read \`dmesg\` there. ${otherwise}`;
  if (child && !call?.file) return `See what pid ${child.pid} on ${host} waits for. ${otherwise}`;
  if (!call?.file)
    return `See in the stack of rank ${rank} what it waits for, and who should release it. ${otherwise}`;
  const pid = child?.pid ?? observation.step.ranks.get(rank).pid;
  return call.file.startsWith('/')
    ? `If ${call.file} is a FIFO or a terminal, see who should be at its other end. Otherwise check its file system, and read \`dmesg\` on ${host}. ${otherwise}`
    : `Find the other end of ${call.file}, with \`lsof +E -p ${pid}\` on ${host}. ${otherwise}`;
}
