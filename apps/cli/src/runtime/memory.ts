import { setFlagsFromString } from 'node:v8';

/** V8 sizes its heap by the machine's memory, which on a cluster belongs to the jobs. */
export function keepHeapSmall(role: 'agent' | 'hub'): void {
  setFlagsFromString('--heap-growing-percent=40');
  // A hub needs its large nursery: it turns over tens of megabytes a second.
  if (role === 'agent') setFlagsFromString('--semi-space-growth-factor=1');
}
