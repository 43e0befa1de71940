/** What the finding of each hanging program of e2e/cases must tell the operator, under every library. */

export interface HangExpectation {
  certainty: 'proven' | 'suspected';
  summary: RegExp;
  /** Each must match a line of the evidence. */
  evidence: [RegExp, ...RegExp[]];
}

export const hangExpectations: Record<string, HangExpectation> = {
  send_send_eager: {
    certainty: 'proven',
    summary: /^Ranks 1 and 2 .* both in MPI_Send \(send_send_eager\.c:17\) to send (4|8|16) KiB/,
    evidence: [
      /^Rank 1 waits in MPI_Send .* to rank 2 with tag 5 on MPI_COMM_WORLD/,
      /^Rank 2 waits in MPI_Send .* to rank 1 with tag 5 on MPI_COMM_WORLD/,
      /recent sends .* returned at up to (2|4|8) KiB; .* holds a send of (4|8|16) KiB until it is received/,
    ],
  },
  tag_mismatch: {
    certainty: 'proven',
    summary: /^Rank 1 .* MPI_Recv \(tag_mismatch\.c:16\) for tag 17, but rank 2 sent tag 18/,
    evidence: [
      /^Rank 1 has no receive for 1 message from rank 2 with tag 18 .* sent by MPI_Send \(tag_mismatch\.c:14\)/,
      /^Rank 2 now is in MPI_Barrier \(tag_mismatch\.c:17\)/,
    ],
  },
  coll_mismatch: {
    certainty: 'proven',
    summary: /called MPI_Barrier .* where ranks 0-1,3 called MPI_Allreduce .* number 26 on MPI_COMM_WORLD/,
    evidence: [
      /^Ranks 0-1,3 called MPI_Allreduce \(coll_mismatch\.c:16\) as collective number 26/,
      /^Rank 2 called MPI_Barrier \(coll_mismatch\.c:15\) as collective number 26/,
    ],
  },
  split_skip: {
    certainty: 'proven',
    summary: /^Rank 1 .* never entered MPI_Allreduce .* MPI_Comm_split communicator/,
    evidence: [
      /^Ranks 3 and 5 wait in MPI_Allreduce \(split_skip\.c:18\), collective number 5/,
      /communicator of split_skip\.c:14 are world ranks 1,3,5; absent: rank 1/,
    ],
  },
  early_finalize: {
    certainty: 'proven',
    summary: /^Rank 3 .* MPI_Finalize .* tag 3 that rank 0 waits for/,
    evidence: [
      /^Rank 0 waits in MPI_Recv \(early_finalize\.c:20\) for a message from rank 3 with tag 3/,
      /^Rank 3 has never sent rank 0 such a message/,
    ],
  },
  app_spin: {
    certainty: 'suspected',
    summary:
      /^Rank 2 .* outside MPI for over 3 s while ranks 0-1,3 wait in MPI_Allreduce .* may be slow work/,
    evidence: [
      /^Rank 2: computing; the last MPI call was MPI_Allreduce/,
      /^Rank 2: in relax \(app_spin\.c:\d+\)/,
    ],
  },
  fifo_block: {
    certainty: 'suspected',
    summary: /^Rank 0 .* outside MPI for over 3 s while ranks 1-3 wait in MPI_Bcast .* may be slow work/,
    evidence: [/^Rank 0: asleep in read\(\) on \S*case-fifo/, /^Rank 0: .*main \(fifo_block\.c:23\)/],
  },
  sigstop_in_mpi: {
    certainty: 'suspected',
    summary:
      /^Rank 1 .* is stopped by a signal or a debugger while .* in MPI_Allreduce \(sigstop_in_mpi\.c:31\)/,
    // Which ranks get through the sixth without rank 1 depends on the library's algorithm.
    evidence: [/in MPI_Allreduce \(sigstop_in_mpi\.c:31\), collective number [67] on MPI_COMM_WORLD/],
  },
  waitall_unsent: {
    certainty: 'proven',
    summary: /^Rank 2 .* tag 10 that rank 3 waits for in MPI_Waitall/,
    evidence: [
      /^Rank 3 waits in MPI_Waitall .* from rank 2 with tag 10 .* posted by MPI_Irecv \(waitall_unsent\.c:19\)/,
      /^Rank 2 has sent 12 such messages to rank 3, which expects number 13/,
    ],
  },
  test_poll: {
    certainty: 'suspected',
    summary: /^Rank 3 .* MPI_Barrier .* tag 8 that rank 1 polls for in MPI_Test \(test_poll\.c:18\)/,
    evidence: [
      /^Rank 1 polls in MPI_Test .* from rank 3 with tag 8 .* posted by MPI_Irecv \(test_poll\.c:16\)/,
      /^Rank 3 has never sent rank 1 such a message/,
    ],
  },
  anysource_starve: {
    certainty: 'proven',
    summary: /^Rank 0 .* tag 6 from any rank, .* rank 2 sent 4 messages, fewer than the others/,
    evidence: [
      /^From rank 2, rank 0 was sent 4 such messages/,
      /^From ranks 1 and 3, rank 0 was sent 5 such messages each/,
    ],
  },
  rma_fence_skip: {
    certainty: 'proven',
    summary:
      /^Rank 2 .* never entered MPI_Win_fence \(rma_fence_skip\.c:18\).* it is in MPI_Barrier \(rma_fence_skip\.c:20\)/,
    evidence: [
      /^Ranks 0-1,3 wait in MPI_Win_fence .* on the MPI_Win_allocate window of rma_fence_skip\.c:14/,
      /are world ranks 0-3; absent: rank 2/,
    ],
  },
  thread_mutex: {
    certainty: 'suspected',
    summary:
      /^Ranks 1 and 2 .* wait for each other: rank 1 in MPI_Recv \(thread_mutex\.c:17\), and rank 2 in MPI_Recv \(thread_mutex\.c:43\)/,
    evidence: [
      /^On rank 1, a thread outside MPI waits for a lock or another thread/,
      /^Rank 1: asleep in futex\(\) on a mutex that thread \d+ holds/,
    ],
  },
  stuck_before_init: {
    certainty: 'suspected',
    summary: /^Rank 2 .* has not reached MPI_Init after 3 s while ranks 0-1,3 wait in MPI_Init/,
    evidence: [/^Rank 2: asleep in pause\(\)/, /^Rank 2: .*main \(stuck_before_init\.c:14\)/],
  },
  transport_blackhole: {
    certainty: 'suspected',
    summary:
      /^Rank 1 .* sends to rank 2 .* the network loses it; the last size that passed is 4 KiB, and 8 KiB does not/,
    evidence: [
      /^Rank 1's socket to rank 2 .* unacknowledged/,
      /^From rank 1 to rank 2, 4096 bytes passed, and 8192 bytes have not/,
    ],
  },
  f08_extra_step: {
    certainty: 'proven',
    summary:
      /called MPI_Barrier \(f08_extra_step\.f90:16\) where .* MPI_Allreduce \(f08_extra_step\.f90:13\)/,
    evidence: [
      /^Ranks 0,2-3 called MPI_Allreduce \(f08_extra_step\.f90:13\) as collective number 10/,
      /^Rank 1 called MPI_Barrier \(f08_extra_step\.f90:16\) as collective number 10/,
    ],
  },
};
