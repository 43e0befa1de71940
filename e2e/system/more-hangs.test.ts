import { describe, expect } from 'vitest';
import { compileCase, launch, mpich, openMpi } from '../support/mpi.ts';
import { SPINS } from '../support/naps.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

const hangs = [
  { name: 'receive_ring', kind: 'deadlock', culprits: [0, 1, 2, 3], says: /in a cycle, all in MPI_Recv/ },
  { name: 'two_pairs', kind: 'deadlock', culprits: [0, 1, 2, 3], says: /both in MPI_Ssend/ },
  {
    name: 'wrong_communicator',
    kind: 'message-mismatch',
    culprits: [0, 3],
    says: /on MPI_COMM_WORLD, but rank 0 sent it on the MPI_Comm_dup/,
  },
  {
    name: 'wrong_tag_then_reply',
    kind: 'message-mismatch',
    culprits: [0, 1],
    says: /tag 7, but rank 0 sent tag 8/,
  },
  {
    name: 'wrong_root',
    kind: 'collective-mismatch',
    culprits: [3],
    says: /with root 3 where .* with root 0/,
    spins: true,
    isSuspected: true,
  },
  {
    name: 'skipped_ibarrier',
    kind: 'collective-mismatch',
    culprits: [2],
    says: /never entered MPI_Ibarrier/,
  },
  {
    name: 'persistent_one_short',
    kind: 'message-missing',
    culprits: [1],
    says: /tag 2 that rank 0 waits for in MPI_Wait/,
  },
  {
    name: 'two_receives_one_send',
    kind: 'message-missing',
    culprits: [1],
    says: /tag 3 that rank 0 waits for in MPI_Waitall/,
  },
  { name: 'overtaking_allowed', kind: 'deadlock', culprits: [0, 1], says: /MPI_Ssend/, isSuspected: true },
  { name: 'missing_after_many_tags', kind: 'message-missing', culprits: [1], says: /tag 29999/ },
  { name: 'across_intercommunicator', kind: 'deadlock', culprits: [1, 3], says: /both in MPI_Probe/ },
  {
    name: 'probe_with_sleeps',
    kind: 'message-missing',
    culprits: [2],
    says: /rank 0 polls for in MPI_Iprobe/,
    isSuspected: true,
  },
  {
    name: 'send_never_received',
    kind: 'deadlock',
    culprits: [1, 2],
    says: /send 1 MiB to rank 2, which is in MPI_Barrier/,
    spins: true,
  },
  {
    name: 'busy_while_others_finalize',
    kind: 'rank-busy',
    culprits: [1],
    says: /others wait in MPI_Finalize/,
    isSuspected: true,
  },
];

describe.for([openMpi, mpich])('under $name', (mpi) => {
  test.for(hangs)(
    '$name is a $kind',
    async ({ name, kind, culprits, says, isSuspected, spins }, { sandbox, skip }) => {
      requireTools(skip, ...mpi.tools);
      const job = launch(mpi, 4, compileCase(mpi, 'more_hangs.c', sandbox.folder, spins ? SPINS : []), name);
      const { report } = await sandbox.watch(
        job,
        isSuspected ? ['--stall-after', '2s', '--abort-on', 'any'] : ['--abort-on', 'proven'],
      );

      const certainty = isSuspected ? 'suspected' : 'proven';
      expect(report.findings).toMatchObject([
        { kind, certainty, culprits, summary: expect.stringMatching(says) },
      ]);
    },
  );
});
