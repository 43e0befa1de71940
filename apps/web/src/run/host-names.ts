import { formatHostlist, printable, truncate } from '@rankwatch/core';

export function nameHosts(hosts: readonly { name: string }[]): string {
  return printable(truncate(formatHostlist(hosts.map(({ name }) => name)), 200));
}
