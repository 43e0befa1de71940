import { expect, test } from 'vitest';
import { orderCpus } from './pinning.ts';

/** Two sockets of two cores. Processor n + 4 is the second thread of core n, and the adapters are on the second socket. */
function read(file: string) {
  const cpu = /cpu(\d+)\/topology\/thread_siblings_list/.exec(file)?.[1];
  if (cpu) return `${Number(cpu) % 4},${(Number(cpu) % 4) + 4}\n`;
  return /^class\/(net\/ib0|infiniband\/efa_0)\/device\/local_cpulist$/.test(file) ? '2-3,6-7\n' : undefined;
}
const ALL = [0, 1, 2, 3, 4, 5, 6, 7];

test.for(['ib0', 'efa_0-rdm'])('ranks get whole cores, those near %s first', (device) => {
  expect(orderCpus({ allowed: ALL, read }, device)).toEqual([2, 3, 0, 1, 6, 7, 4, 5]);
});

test('a device with no place changes nothing', () => {
  expect(orderCpus({ allowed: ALL, read }, 'lo')).toEqual(ALL);
});

test('only allowed processors are used, and a thread whose sibling is not allowed counts as a whole core', () => {
  expect(orderCpus({ allowed: [0, 4, 5], read }, null)).toEqual([0, 5, 4]);
});
