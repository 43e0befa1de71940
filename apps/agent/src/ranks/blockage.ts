/** Whether a rank's sleeping threads and children add up to a rank that is blocked. docs/findings.md gives the rule in words. */
import type { Sleep } from '../host/sleeps.ts';
import type { HostThread } from '../host/threads.ts';

export interface Sleeper extends HostThread, Sleep {
  pid: number;
  /** `leading` is the main thread, or one that has called MPI. */
  role: 'leading' | 'helper' | 'child';
}

export interface Blockage {
  /** The thread whose sleep best explains it. */
  cause: Sleeper;
  /** None of these may wake up. The others only keep time, as a heartbeat does, and may wake but not work. */
  still: Sleeper[];
}

export function findBlockage(sleepers: Sleeper[], usesGpu: () => boolean): Blockage | undefined {
  const leading = sleepers.filter(({ role }) => role === 'leading');
  const [first] = leading;
  if (!first || leading.some(({ on }) => on === 'other')) return undefined;
  const still = sleepers.filter(({ on }) => on !== 'other');
  const cause =
    leading.find(({ on }) => on === 'file') ??
    (first.call?.file?.startsWith('pipe:')
      ? still.find(({ on, role }) => on === 'file' && role === 'child')
      : undefined) ??
    leading.find(({ on }) => on === 'stream') ??
    still.find(({ on, role }) => on === 'file' && (first.on === 'child') === (role === 'child')) ??
    (first.on === 'child' ? still.find(({ on, role }) => role === 'child' && on !== 'child') : first);
  if (!cause) return undefined;

  // Whoever sleeps for a set time may be the one to write to the pipe, or to release the lock, afterwards.
  const mayRelease = ({ on, role }: Sleeper): boolean =>
    on === 'other' &&
    (role === 'child' || leading.some((each) => each.on === 'stream' || each.on === 'memory'));
  const isInFileSystem = cause.on === 'file' && cause.activity === 'io';
  if (!isInFileSystem && sleepers.some(mayRelease)) return undefined;
  // A GPU's runtime waits for its kernels on ordinary conditions, and its driver uninterruptibly.
  const mayAwaitGpu = !isInFileSystem && leading.some(({ on, call }) => on === 'memory' && !call?.holder);
  return mayAwaitGpu && usesGpu() ? undefined : { cause, still };
}
