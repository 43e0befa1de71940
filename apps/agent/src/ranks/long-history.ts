import { groupBy, remember, type Communicator, type Operation, type PastCollective } from '@rankwatch/core';
import type { RankSites } from '../sites/rank-sites.ts';

/** Deals a rank's last collectives to their communicators. A loop repeats a few calls, so each is listed once. */
export function withLongHistories<Entry extends Pick<Communicator, 'id'>>(
  communicators: readonly Entry[],
  collectives: readonly Operation[],
  sites: Pick<RankSites, 'label'>,
): (Entry & Pick<Communicator, 'longHistory'>)[] {
  const byCommunicator = groupBy(collectives, ({ comm }) => comm);
  return communicators.map((communicator) => {
    const all = byCommunicator.get(communicator.id) ?? [];
    // The rank may have written into its ring while that was read.
    const start = all.findLastIndex(
      ({ sequence }, index) => sequence !== (all[index - 1]?.sequence ?? -1) + 1,
    );
    const first = all[start];
    if (!first) return communicator;
    const distinct: PastCollective[] = [];
    const indexes = new Map<string, number>();
    const order = all
      .slice(start)
      .map(({ call, peer: root, bytes, site }) =>
        remember(
          indexes,
          `${call} ${root} ${bytes} ${site}`,
          () => distinct.push({ call, root, bytes, site: sites.label(site) }) - 1,
        ),
      );
    return { ...communicator, longHistory: { first: first.sequence, distinct, order } };
  });
}
