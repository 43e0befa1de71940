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

test('a real RDMA_CM_EVENT_ADDR_ERROR inside an Open MPI job is seen and named', async ({ skip }) => {
  requireTools(skip, ...guestTools, 'mpicc.openmpi');
  const files =
    await runInGuest(`export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=cm OMPI_MCA_mtl=ofi OMPI_MCA_btl=self
export OMPI_MCA_mtl_ofi_provider_include='verbs;ofi_rxm' OMPI_MCA_osc=^ucx OMPI_MCA_rmaps_base_oversubscribe=1
mpicc.openmpi -g /tmp/rankwatch/e2e/cases/ok_growing_ring.c -o /tmp/ring
add_device n1 10.77.0.1 rxe1
FI_VERBS_IFACE=n1 step healthy $rankwatch watch --report healthy.json --save /tmp/healthy -- mpirun.openmpi -np 2 /tmp/ring
zcat /tmp/healthy > tables
add_device n2 10.77.0.2 rxe2
for host in 1 2; do
  echo 8 > /proc/sys/net/ipv4/conf/n$host-far/arp_ignore
  ip route del local 10.77.0.$host table local
done
echo 1 > /proc/sys/net/ipv4/ip_nonlocal_bind
step lost $rankwatch watch --stall-after 20s --abort-on any --no-stacks --report lost.json -- \\
  mpirun.openmpi -np 1 env FI_VERBS_IFACE=n1 /tmp/ring : -np 1 env FI_VERBS_IFACE=n2 /tmp/ring`);

  expect(JSON.parse(files['healthy.json'] ?? '{}'), files['healthy.err']).toMatchObject({
    outcome: 'finished',
    findings: [],
  });
  expect(files['tables']).toMatch(
    /"name":"verbs rxe1","posted":null,"completed":[1-9].*RDMA_CM_EVENT_ESTABLISHED/,
  );
  expect(JSON.parse(files['lost.json'] ?? '{}').findings, files['lost.err']).toMatchObject([
    {
      kind: 'peer-unreachable',
      layer: 'network',
      culprits: [0, 1],
      summary: expect.stringContaining('RDMA_CM_EVENT_ADDR_ERROR'),
    },
  ]);
});
