/** The parts of the manual that belong to no one command. */
import { ABORTED_STATUS } from '@rankwatch/core';
import type { Term, Topic } from '../manual/outline.ts';
import { INTERRUPTED_STATUS } from '../runtime/signals.ts';

export const USAGE_STATUS = 2;

export const WRONG_USAGE: Term = [
  `${USAGE_STATUS}`,
  'an option, an argument or a file is wrong; nothing was started',
];
export const ABORTED: Term = [`${ABORTED_STATUS}`, '`--abort-on` ended the job'];
export const INTERRUPTED: Term = [`${INTERRUPTED_STATUS}`, 'Ctrl-C or another signal ended it'];

export const EXIT_CODES_TOPIC: Topic = {
  title: 'Exit codes',
  paragraphs: ['These hold for every command that does not list its own.'],
  terms: [['0', 'it succeeded'], ['1', 'it failed, and says why on stderr'], WRONG_USAGE],
};

export const VARIABLES_TOPIC: Topic = {
  title: 'Variables',
  paragraphs: [],
  terms: [
    ['RANKWATCH', "set to `off` in a job, it keeps the site's agents from watching that job"],
    ['RANKWATCH_CONFIG', 'one configuration file to read in place of the usual two'],
    [
      'RANKWATCH_DATA_DIR',
      'where runs are stored (default: `~/.local/state/rankwatch`, or `/var/tmp/rankwatch-UID` if the home folder is on the network)',
    ],
    [
      'RANKWATCH_DIR',
      'where ranks write their telemetry, at most 2.3 MiB each; only you may be able to write to it (default: `/dev/shm/rankwatch-UID`)',
    ],
    ['RANKWATCH_MPICC', 'the compiler for `bench --engine mpi` (default: `mpicc` on the PATH)'],
    [
      'RANKWATCH_MPIRUN',
      'the launcher for `bench --engine mpi` (default: the one that goes with that compiler)',
    ],
    ['RANKWATCH_SITE_DIR', "the site agent's folder (default: `/run/rankwatch`)"],
    ['RANKWATCH_TOKEN', 'the token for `--hub` (default: that of the hub that you run on this host)'],
    ['RANKWATCH_WEBHOOK', 'where a hub posts its alerts; unlike `--webhook`, other users cannot see it'],
  ],
};
