import { formatHostlist, printable, truncate } from '@rankwatch/core';

export function nameHosts(hosts: readonly { name: string }[]): string {
  const names = hosts.map(({ name }) => name);
  return printable(truncate(names.length > 2 ? formatHostlist(names) : names.join(', '), 200));
}
