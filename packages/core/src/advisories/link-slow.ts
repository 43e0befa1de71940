/** Time goes into transfers, and one host's or one pair's transport is behind. */
import { formatRate } from '../fleet/inventory.ts';
import { formatHostlist } from '../formats/hostlist.ts';
import { nameRanks, sortRanks } from '../formats/ranks.ts';
import { capitalize } from '../formats/text.ts';
import { countOf, formatCount, formatDuration, formatFigure, formatPercent } from '../formats/units.ts';
import type { Advice } from '../model/advisory.ts';
import { shownIn } from '../model/finding.ts';
import { findSlowLinks, holdsOwnPackets, meanWaiting, type SlowLink } from '../time/slow-links.ts';
import { findSlowPorts, portPerSecond, useOf, type SlowPort } from '../time/slow-ports.ts';
import type { End, KnownLink } from '../time/step-links.ts';
import type { StepTime } from '../time/step-time.ts';
import type { TimeWindow } from '../time/window.ts';

const MOST_LINKS_CITED = 3;
/** Beside those named, so that the benchmark has healthy pairs to compare. */
const HOSTS_TO_COMPARE = 2;

export function linkSlow(time: StepTime): Advice[] {
  const ports = findSlowPorts(time);
  // A port's own fault says more than the backlog that it causes.
  const blamed = new Set<End>(ports.map(({ host }) => host.name));
  const links = findSlowLinks(time).filter(
    (found) => !found.links.every(({ from, to }) => blamed.has(from) || blamed.has(to)),
  );
  return [...ports.map(adviseOnPort), ...links.map(adviseOnLinks)];
}

const formatSpeed = (bytesPerSecond: number): string =>
  formatRate(Number(((bytesPerSecond * 8) / 1e6).toPrecision(2)));

const nameOf = (end: End): string => (typeof end === 'number' ? `rank ${end}` : end);

const costOf = (window: TimeWindow): string =>
  `the ${formatCount(window.rankCount)} ranks wait ${formatPercent(meanWaiting(window))} of the time`;

function benchmark({ hosts }: TimeWindow, named: readonly string[]): string {
  const others = hosts.map(({ name }) => name).filter((name) => !named.includes(name));
  const list = formatHostlist([...named, ...others.toSorted().slice(0, HOSTS_TO_COMPARE)]);
  return `\`rankwatch bench pairs --hosts '${list}'\` measures the links without MPI.`;
}

function adviseOnLinks(found: SlowLink): Advice {
  const { window, blamed, links, backlog, speed } = found;
  const culprits = sortRanks(found.ranks);
  const worst = links.toSorted((a, b) => b.backlog - a.backlog).slice(0, MOST_LINKS_CITED);
  const evidence = [...worst.map(citeLink), ...citeBlame(found), citeElsewhere(found)];
  return {
    kind: 'link-slow',
    culprits,
    hosts: typeof blamed?.end === 'string' ? [blamed.end] : [],
    summary: `${transfers(found)} have a backlog ${formatPercent(backlog)} of the time and move at ${formatSpeed(speed)}, so ${costOf(window)}.`,
    evidence: shownIn(
      'time',
      evidence.map((text) => ({ text, ranks: culprits })),
    ),
    nextStep: nextStep(found),
  };
}

function endsOf({ links }: SlowLink): End[] {
  return [...new Set(links.flatMap(({ from, to }) => [from, to]))].toSorted((a, b) =>
    `${a}`.localeCompare(`${b}`, 'en', { numeric: true }),
  );
}

function transfers(found: SlowLink): string {
  const { blamed, links } = found;
  const [first] = links;
  const place = typeof first?.from === 'number' ? ` on ${first.host.name}` : '';
  if (blamed) {
    const [isTo, isFrom] = [
      // What it receives is behind too where only its acknowledgements wait in that queue.
      blamed.by === 'peers' && links.some(({ to }) => to === blamed.end),
      links.some(({ from }) => from === blamed.end),
    ];
    return `Transfers ${isTo && isFrom ? 'to and from' : isTo ? 'to' : 'from'} ${nameOf(blamed.end)}${place}`;
  }
  return first && links.length === 1
    ? `Transfers from ${nameOf(first.from)} to ${nameOf(first.to)}${place}`
    : `Transfers between ${endsOf(found).map(nameOf).join(' and ')}${place}`;
}

function citeLink({
  from,
  to,
  host,
  backlog,
  busyMs,
  bytes,
  queuedBytes,
  retransmits,
  segments,
}: KnownLink): string {
  const queued = `${formatCount(queuedBytes / (host.sockets?.looks || 1) / 1024)} KiB queued on average`;
  const lost = `${formatCount(retransmits)} of ${countOf(segments, 'segment')} retransmitted`;
  return `From ${nameOf(from)} to ${nameOf(to)}: a backlog ${formatPercent(backlog)} of the time, ${queued}, ${formatSpeed((bytes * 1000) / (busyMs || Infinity))}, ${lost}.`;
}

function citeBlame(found: SlowLink): string[] {
  const { blamed, links } = found;
  const holders = [...new Set(links.filter(holdsOwnPackets).map(({ host }) => host.name))];
  const held = holders
    .slice(0, MOST_LINKS_CITED)
    .map((name) => `The packets wait in the queue of ${name}'s own interface.`);
  if (blamed?.by === 'own-queue') return held;
  if (!blamed)
    return holders.length > 0
      ? held
      : ['Nothing shows which end is at fault, or whether it is the path between them.'];
  const peers = endsOf(found).filter((end) => end !== blamed.end);
  const ranks = peers.filter((end) => typeof end === 'number');
  const named = ranks.length > 0 ? nameRanks(ranks) : formatHostlist(peers.map(nameOf));
  const shared = `${typeof blamed.end === 'number' ? capitalize(nameOf(blamed.end)) : blamed.end} is the end that the slow links share. Their other ends include ${named}.`;
  return holders.length === 1 && holders[0] === blamed.end ? [shared, ...held] : [shared];
}

function citeElsewhere({ elsewhere, window }: SlowLink): string {
  if (elsewhere.of === 'ports') return `Both hosts' ports run at ${formatRate(elsewhere.rateMbps)} or more.`;
  const { of, share } = elsewhere;
  const others =
    of === 'links'
      ? `links with comparable traffic had a backlog for at most ${formatPercent(share)}`
      : `other hosts sent as much, and had packets in their queues for ${formatPercent(share)}`;
  return `Over the last ${formatDuration(window.elapsedMs)}, ${others} of the time.`;
}

function nextStep(found: SlowLink): string {
  const { window, blamed, links } = found;
  const ends = blamed ? [blamed.end] : endsOf(found);
  const hosts = ends.filter((end) => typeof end === 'string');
  if (hosts.length === 0)
    return `Look for a limit on those sockets with \`ss -tinp\` on ${links[0]?.host.name}, and at why ranks of one host use TCP and not shared memory.`;
  const where = blamed
    ? `Check the cable, the port's speed and errors, and any traffic shaping (\`tc -s qdisc\`) of ${hosts.join()}.`
    : `Check the ports of ${hosts.join(' and ')}, and the path between them.`;
  return `${where} ${benchmark(window, hosts)}`;
}

function adviseOnPort({ window, host, port, fault, usual }: SlowPort): Advice {
  const culprits = sortRanks(host.latest.ranks);
  const retries = formatFigure(portPerSecond(port, 'retries'));
  const trouble =
    fault === 'rate'
      ? `runs at ${formatRate(port.rateMbps ?? 0)} where other hosts have ${formatRate(usual.rateMbps)}, and is busy ${formatPercent(useOf(port))} of the time`
      : `has errors and retries ${retries} times a second`;
  const evidence = [
    `Over the last ${formatDuration(port.spanMs)} it carried ${formatSpeed(portPerSecond(port, 'bytes'))}, with ${countOf(port.errors, 'error')}.`,
    ...(port.retries + port.waitTicks > 0
      ? [
          `Retries a second: ${retries}, against ${formatFigure(usual.retriesPerSecond)} on a typical host. Ticks of port_xmit_wait a second: ${formatFigure(portPerSecond(port, 'waitTicks'))}, against ${formatFigure(usual.waitTicksPerSecond)}.`,
        ]
      : []),
    "These counters are the host's, and include what other jobs and file systems send.",
  ];
  return {
    kind: 'link-slow',
    culprits,
    hosts: [host.name],
    summary: `Port ${port.name} of ${host.name} ${trouble}, while ${costOf(window)}.`,
    evidence: shownIn(
      'time',
      evidence.map((text) => ({ text, ranks: culprits })),
    ),
    nextStep: `Check the cable of ${port.name} on ${host.name}, and the switch's port at its other end. ${benchmark(window, [host.name])}`,
  };
}
