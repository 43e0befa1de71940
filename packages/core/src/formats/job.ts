/** Words for a scheduler's job and a hub's orders, which the commands, the dashboard and the webhook share. */
import type { Job } from '../model/job.ts';
import type { Order } from '../model/run.ts';

/** `48213 (melt, account chem, partition batch)`. */
export function describeJob({ id, name, account, partition }: Job): string {
  const more = [name, account && `account ${account}`, partition && `partition ${partition}`].filter(Boolean);
  return more.length > 0 ? `${id} (${more.join(', ')})` : id;
}

/** `asked of n01 by ada`, or `failed: why`. */
export function describeOrder({ state, host, person, problem }: Order): string {
  const asked = `asked${host === null ? '' : ` of ${host}`} by ${person}`;
  return `${state === 'asked' ? asked : `${state}, ${asked}`}${problem === null ? '' : `: ${problem}`}`;
}
