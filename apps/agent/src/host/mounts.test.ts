import { expect, test } from 'vitest';
import { findMount, parseMounts } from './mounts.ts';

const mounts = parseMounts(`20 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw
21 20 0:30 / /mnt/fs rw - autofs systemd-1 rw
22 21 0:31 / /mnt/fs rw - lustre 10.0.0.1@o2ib:/fs rw
23 20 0:32 / /my\\040home rw - nfs4 store:/home rw`);
const links: Record<string, string> = { '/scratch': 'mnt/fs/scratch', '/loop': '/loop' };

test.for([
  ['/mnt/fs/a', 'lustre'],
  ['/mnt/fs2/a', 'ext4'],
  ['/my home/a', 'nfs4'],
  ['/scratch/ada/restart.dat', 'lustre'],
  ['/tmp/../scratch/a', 'lustre'],
  ['/loop/a', undefined],
])('%s is on %s, and no file system of the network is touched to learn that', ([path = '', type]) => {
  const found = findMount(path, mounts, (link, on) => {
    expect(on.type).toBe('ext4');
    return links[link];
  });
  expect(found?.type).toBe(type);
});
