/** A virtual machine with software RDMA devices and no network. It tests state machines, not speed. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Command } from '../support/command.ts';

const root = join(import.meta.dirname, '../..');
const images = join(process.env['XDG_CACHE_HOME'] || join(homedir(), '.cache'), 'rankwatch/guest');
const GUEST_TIMEOUT_MS = 8 * 60_000;

export const guestTools = ['qemu-system-x86_64', 'busybox', 'cpio', 'rdma', 'apt-get'];

export function buildGuest(): void {
  execFileSync(join(root, 'e2e/beds/build-guest.sh'), [images], { stdio: 'inherit' });
}

/** `step NAME COMMAND...` leaves NAME.out, NAME.err and NAME.status. The settings keep the provider's pools small. */
const PREAMBLE = `cd /tmp/work
export FI_UNIVERSE_SIZE=16 FI_OFI_RXM_MSG_RX_SIZE=64 FI_OFI_RXM_MSG_TX_SIZE=64 FI_OFI_RXM_BUFFER_SIZE=4096
rankwatch="/tmp/node/node /tmp/rankwatch/bin/rankwatch.js"
step() { timeout -s KILL 150 "\${@:2}" >$1.out 2>$1.err; echo $? >$1.status; }
add_device() {
  ip link add $1 type veth peer name $1-far
  ip addr add $2/24 dev $1
  ip link set $1 up; ip link set $1-far up
  rdma link add $3 type \${3%?} netdev $1
}
ip link set lo up
`;

/** Boots the guest for one script, and returns the files that the script left. */
export async function runInGuest(script: string): Promise<Record<string, string>> {
  const work = mkdtempSync(join(tmpdir(), 'rankwatch-guest-'));
  writeFileSync(join(work, 'job.sh'), PREAMBLE + script);
  const shares = { host: '/', checkout: root, node: dirname(process.execPath), work };
  const guest = new Command(
    [
      ...'qemu-system-x86_64 -accel tcg -cpu max -smp 2 -m 3072 -nic none -nodefaults -display none -serial stdio -no-reboot'.split(
        ' ',
      ),
      '-kernel',
      'vmlinuz',
      '-initrd',
      'initrd.gz',
      '-append',
      'console=ttyS0 quiet panic=-1 mitigations=off',
      ...Object.entries(shares).flatMap(([tag, path]) => [
        '-virtfs',
        `local,path=${path},mount_tag=${tag},security_model=none,multidevs=remap${tag === 'work' ? '' : ',readonly=on'}`,
      ]),
    ],
    { cwd: images, env: process.env },
  );
  const timer = setTimeout(() => guest.child.kill('SIGKILL'), GUEST_TIMEOUT_MS);
  await guest.exited;
  clearTimeout(timer);
  const files = Object.fromEntries(
    readdirSync(work).map((name) => [name, readFileSync(join(work, name), 'utf8')]),
  );
  rmSync(work, { recursive: true });
  return { ...files, console: guest.stdout + guest.stderr };
}
