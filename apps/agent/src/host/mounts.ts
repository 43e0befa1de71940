/** The mount that a file is on, found without touching a file system that may hang. */
import { readlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { limits, truncate, type Mount } from '@rankwatch/core';
import { readProcFile } from './proc.ts';

/** Only on these are symbolic links read. */
const LOCAL_TYPES = new Set(['ext2', 'ext3', 'ext4', 'xfs', 'btrfs', 'zfs', 'tmpfs', 'rootfs', 'overlay']);
const MAX_LINKS = 16;

export interface MountEntry extends Mount {
  /** The device, and the folder of it that is mounted. */
  identity: string;
}

export function readMount(pid: number, path: string): Mount | null {
  const [theirs, ours] = [pid, 'self'].map((who) => parseMounts(readProcFile(`${who}/mountinfo`) ?? ''));
  const mount = findMount(path, theirs ?? [], (link, { identity, point }) => {
    const own = mountAbove(link, ours ?? []);
    return own?.identity === identity && own.point === point ? readLink(link) : undefined;
  });
  const cut = (text: string): string => truncate(text, limits.nameLength);
  return mount ? { point: cut(mount.point), type: cut(mount.type), source: cut(mount.source) } : null;
}

export function parseMounts(mountinfo: string): MountEntry[] {
  const unescaped = (text = ''): string =>
    text.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)));
  return [...mountinfo.matchAll(/^\d+ \d+ (\S+ \S+) (\S+) .*? - (\S+) (\S*)/gm)].map(
    ([, identity = '', point, type = '', source]) => ({
      identity,
      point: unescaped(point),
      type,
      source: unescaped(source),
    }),
  );
}

/** Sites often reach a network's file system by a link, as from /scratch, so the links on local ones are followed. */
export function findMount(
  path: string,
  mounts: MountEntry[],
  targetOf: (link: string, on: MountEntry) => string | undefined,
): MountEntry | undefined {
  const rest = path.split('/');
  let [reached, links] = ['/', 0];
  for (let name; (name = rest.shift()) !== undefined;) {
    reached = join(reached, name);
    const mount = mountAbove(reached, mounts);
    const isSafe = mount && LOCAL_TYPES.has(mount.type) && mount.point !== reached;
    const target = isSafe ? targetOf(reached, mount) : undefined;
    if (target === undefined) continue;
    if (++links > MAX_LINKS) return undefined;
    reached = target.startsWith('/') ? '/' : dirname(reached);
    rest.unshift(...target.split('/'));
  }
  return mountAbove(reached, mounts);
}

/** Of several at one point, the last hides the others. */
function mountAbove(path: string, mounts: MountEntry[]): MountEntry | undefined {
  return mounts
    .filter(({ point }) => point === '/' || path === point || path.startsWith(`${point}/`))
    .toSorted((a, b) => a.point.length - b.point.length)
    .at(-1);
}

function readLink(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}
