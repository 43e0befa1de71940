import { formatCount, printable } from '@rankwatch/core';

const NAMED_HOSTS = 6;

/** `n01, n02 and 62 more`. */
export function nameHosts(hosts: readonly { name: string }[]): string {
  const names = hosts.slice(0, NAMED_HOSTS).map(({ name }) => printable(name));
  const rest = hosts.length - names.length;
  return names.join(', ') + (rest > 0 ? ` and ${formatCount(rest)} more` : '');
}
