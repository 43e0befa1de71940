import { formatHostlist, printable, truncate, type RunPageView } from '@rankwatch/core';

/** Sorting thousands takes long, and the hub has done it for all the hosts of `run`. */
export function nameHosts(names: readonly string[], run?: Pick<RunPageView, 'hosts' | 'hostlist'>): string {
  const areAll =
    names.length === run?.hosts.length && run.hosts.every(({ name }, index) => name === names[index]);
  return printable(
    truncate(names.length <= 2 ? names.join(', ') : areAll ? run.hostlist : formatHostlist(names), 200),
  );
}
