#!/usr/bin/env node
// Kept to syntax that Node 12 parses, so that a distribution's old Node prints the advice and not a SyntaxError.
const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
const entry = new URL('../dist/main.js', import.meta.url);

const existsSync = (/** @type {URL} */ file) => process.getBuiltinModule('node:fs').existsSync(file);

/** @param {string} message */
function refuse(message) {
  process.stderr.write(`rankwatch: ${message}\n`);
  process.exitCode = 1;
}

// Batch systems send it to all of a job's processes, and Node would open its debugger to every user of the host.
process.on('SIGUSR1', () => {});

if (major < 20 || (major === 20 && minor < 19)) {
  refuse(`needs Node 20.19 or newer, but ${process.execPath} is ${process.versions.node}.`);
} else if (existsSync(entry)) {
  import(entry.href).catch((error) => {
    console.error(error);
    process.exit(1);
  });
} else if (existsSync(new URL('../scripts/build', import.meta.url))) {
  refuse('this checkout has not been built. Run scripts/build first.');
} else {
  refuse(
    'this installation has no dist/ folder. An install from git builds it in a script: ' +
      'install again without --ignore-scripts, or install a tarball made by `npm pack`.',
  );
}
