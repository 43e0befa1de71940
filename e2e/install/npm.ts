/** Packs and installs the root package the way a user would, touching nothing outside a given folder. */
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';

const execute = promisify(execFile);
const checkout = join(import.meta.dirname, '../..');

export interface Installation {
  command: string;
  packageFolder: string;
}

async function npm(cwd: string, args: string[], env = process.env): Promise<void> {
  // npm 12 refuses git URLs unless told otherwise. As a variable, the setting does not trouble older ones.
  await execute('npm', args, { cwd, env: { ...env, npm_config_allow_git: 'all' } });
}

/** With the objects of the tests' own build. An install from git shows that a user's build works from nothing. */
export async function packTarball(folder: string): Promise<string> {
  await npm(checkout, ['pack', '--pack-destination', folder], { ...process.env, STRICT: '1' });
  return join(folder, readdirSync(folder)[0]!);
}

/** Names the committed HEAD: git cannot hand over what is only in the working tree. */
export async function gitUrl(): Promise<string> {
  const { stdout } = await execute('git', ['rev-parse', 'HEAD'], { cwd: checkout });
  return `git+${pathToFileURL(checkout).href}#${stdout.trim()}`;
}

export async function installGlobally(source: string, prefix: string): Promise<Installation> {
  await npm(prefix, ['install', '--global', '--prefix', prefix, source]);
  const command = join(prefix, 'bin/rankwatch');
  // npm 12 links no man pages, and the manual gives this command for it.
  if (Number.parseInt((await execute('npm', ['--version'])).stdout) >= 12)
    await execute(command, ['man', '--install', join(prefix, 'share')]);
  return {
    command,
    packageFolder: join(prefix, 'lib/node_modules/rankwatch'),
  };
}

async function installInProject(
  source: string,
  project: string,
  env: NodeJS.ProcessEnv,
): Promise<Installation> {
  writeFileSync(join(project, 'package.json'), '{ "private": true }');
  await npm(project, ['install', source], env);
  const modules = join(project, 'node_modules');
  return { command: join(modules, '.bin/rankwatch'), packageFolder: join(modules, 'rankwatch') };
}

const BUILD_TOOL = /(^|-)(cc|gcc|c\+\+|g\+\+|clang|g?make)(-\d+)?$/;

/** The PATH becomes a folder with links to every command but compilers and make. */
export async function installWithoutCompiler(source: string, project: string): Promise<Installation> {
  const commands = join(project, 'commands');
  mkdirSync(commands);
  const folders = (process.env['PATH'] ?? '').split(':').filter((folder) => existsSync(folder));
  const files = folders
    .toReversed()
    .flatMap((folder) => readdirSync(folder).map((name) => [name, resolve(folder, name)] as const));
  for (const [name, file] of new Map(files))
    if (!BUILD_TOOL.test(name)) symlinkSync(file, join(commands, name));
  return await installInProject(source, project, { ...process.env, PATH: commands });
}
