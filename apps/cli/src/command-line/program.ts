/** The command line. Scripts depend on it: add commands and flags, rename none. Each command loads only when it runs. */
import { beQuiet, writeToStderr } from '../output/say.ts';
import { addBench } from './bench.ts';
import { Command } from './command.ts';
import { applyDefaults } from './defaults.ts';
import { addAgent, addBackup, addDoctor, addHub, addUp } from './fleet.ts';
import { addInternalCommands, addLaunch, addWatch } from './jobs.ts';
import { addCompletion, addMan } from './manual.ts';
import { addNotify } from './notify.ts';
import { addOpen, addResolve, addRuns } from './runs.ts';
import { addAudit, addLogin } from './site.ts';
import { addImport, addSweep } from './sweeps.ts';
import { addToken } from './tokens.ts';
import { addAttach, addDrill } from './triage.ts';
import { addUsage } from './usage.ts';

export function createProgram(version: string): Command {
  const program = new Command('rankwatch')
    .about(
      'find out why an MPI job is stuck, and which rank is at fault',
      'Put `rankwatch watch --` in front of the command that starts the job. For a job that is stuck already, use `rankwatch attach`.',
    )
    .version(version, '-V, --version', 'print the version')
    .enablePositionalOptions()
    .hook('preAction', applyDefaults)
    .hook('preAction', (_program, command) => void (command.getOptionValue('quiet') && beQuiet()))
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .exitOverride()
    .configureOutput({ writeErr: writeToStderr })
    .showHelpAfterError('Add --help for the options and an example.')
    .example('rankwatch watch -- mpirun -np 4 ./app');
  const commands = [
    addWatch,
    addAttach,
    addUp,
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
    addCompletion,
    addMan,
  ];
  for (const add of [...commands, addInternalCommands]) add(program);
  return program;
}
