import type { BenchResult } from '@rankwatch/core';
import { beforeAll, describe, expect, test } from 'vitest';
import { hasTool, requireTools } from '../support/tools.ts';
import { buildGuest, guestTools, runInGuest } from './guest.ts';

const QUICK = '--provider verbs --validate --iterations 3 --warmup 1 --stall-after 5m --json';

/** Sizes on both sides of the eager limit and of the rendezvous threshold. */
const BENCHMARKS = {
  latency: '--sizes 0,8,4097,70K,1M',
  bibandwidth: '--sizes 8,70K --window 8',
  alltoall: '--np 3 --sizes 8,70K',
};

function resultOf(files: Record<string, string>, step: string, status: number): BenchResult {
  expect(files[`${step}.status`]?.trim(), `${files[`${step}.err`]}\n${files['console']}`).toBe(
    String(status),
  );
  return JSON.parse(files[`${step}.out`]!) as BenchResult;
}

beforeAll(() => {
  if (guestTools.every(hasTool)) buildGuest();
});

describe.for([
  { name: 'soft-RoCE', driver: 'rxe' },
  { name: 'soft-iWARP', driver: 'siw' },
])('$name', ({ driver }) => {
  test('the core carries every byte over verbs, and the doctor sees the port', async ({ skip }) => {
    requireTools(skip, ...guestTools);
    const files = await runInGuest(`add_device r0 10.77.0.1 ${driver}0
export FI_VERBS_IFACE=r0
${Object.entries(BENCHMARKS)
  .map(([name, words]) => `step ${name} $rankwatch bench ${name} ${words} ${QUICK}`)
  .join('\n')}
step doctor $rankwatch doctor
ulimit -l 64
step locked $rankwatch doctor`);

    for (const name of Object.keys(BENCHMARKS)) {
      const result = resultOf(files, name, 0);
      expect(result).toMatchObject({
        transport: 'ofi',
        provider: 'verbs;ofi_rxm',
        device: `${driver}0`,
        findings: [],
      });
      expect(result.rows.map(({ sizeBytes, validated }) => validated && sizeBytes)).toEqual(
        result.spec.sizes,
      );
    }
    expect(files['doctor.out']).toMatch(new RegExp(`providers .*verbs.*\\n.*ports +${driver}0:1 active`));
    expect(files['locked.out']).toMatch(/^PROBLEM +locked memory +64 KiB/m);
  });

  test('a real RDMA_CM_EVENT_ADDR_ERROR ends in a named peer, and no abort', async ({ skip }) => {
    requireTools(skip, ...guestTools);
    // Each host has a device whose cable leads nowhere. Without their local routes, neither address is answered.
    const files = await runInGuest(`for host in 1 2; do
  add_device n$host 10.77.0.$host ${driver}$host
  echo 8 > /proc/sys/net/ipv4/conf/n$host-far/arp_ignore
  ip route del local 10.77.0.$host table local
done
echo 1 > /proc/sys/net/ipv4/ip_nonlocal_bind
printf '#!/bin/sh\\nFI_VERBS_IFACE=$1 exec sh -c "$2"\\n' > /tmp/rsh
echo 1 > /sys/kernel/tracing/events/rdma_cma/enable
step lost $rankwatch bench latency --hosts n1,n2 --rsh 'sh /tmp/rsh' --sizes 8 --timeout 20s ${QUICK}
cat /sys/kernel/tracing/trace > trace`);

    const { failure, failures } = resultOf(files, 'lost', 1);
    expect(files['trace']).toMatch(/cm_event_handler: .*ADDR_ERROR/);
    expect(failure).toMatch(/^Rank (0 on n1 .*rank 1|1 on n2 .*rank 0)/);
    expect(failures[0]).toMatchObject({ died: false, peer: 1 - failures[0]!.rank! });
  });
});
