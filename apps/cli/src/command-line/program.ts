/** The command line. Scripts depend on it: add commands and flags, rename none. Each command loads only when it runs. */
import { Command } from 'commander';
import { version } from '../runtime/installation.ts';
import { writeToStderr } from '../output/say.ts';
import { addBench } from './bench.ts';
import { applyDefaults } from './defaults.ts';
import { addAgent, addBackup, addDoctor, addHub, addUp } from './fleet.ts';
import { addInternalCommands, addLaunch, addWatch } from './jobs.ts';
import { addNotify } from './notify.ts';
import { example } from './options.ts';
import { addOpen, addResolve, addRuns } from './runs.ts';
import { addAudit, addLogin } from './site.ts';
import { addImport, addSweep } from './sweeps.ts';
import { addToken } from './tokens.ts';
import { addAttach, addDrill } from './triage.ts';
import { addUsage } from './usage.ts';

export function createProgram(): Command {
  const program = new Command('rankwatch')
    .description('Tells you why an MPI job is stuck, and which rank is at fault.')
    .version(version)
    .enablePositionalOptions()
    .hook('preAction', applyDefaults)
    .exitOverride()
    .configureOutput({ writeErr: writeToStderr })
    .showHelpAfterError('Add --help for the options and an example.')
    .addHelpText('after', example('rankwatch watch -- mpirun -np 4 ./app'));
  const commands = [
    addUp,
    addWatch,
    addAttach,
    addBench,
    addDrill,
    addLaunch,
    addSweep,
    addImport,
    addRuns,
    addOpen,
    addResolve,
    addUsage,
    addNotify,
    addLogin,
    addHub,
    addAgent,
    addToken,
    addAudit,
    addDoctor,
    addBackup,
  ];
  for (const add of [...commands, addInternalCommands]) add(program);
  return program;
}
